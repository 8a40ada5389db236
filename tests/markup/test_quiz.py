import json
from dataclasses import asdict
from textwrap import indent

import pytest

from authoring.standalone import body_html
from markup.document import BLANK, Choice, Question
from markup.lessons import parse_lesson
from markup.quiz import QuestionError
from markup.quiz.writing import write_question
from tests.markup.reading import only_problem, page, question, quiz

BODY = "Which?\n- [x] Right\n> ZEBRA-42\n- [ ] Wrong\n\nZEBRA-42"


def test_a_question_has_its_choices_feedback_and_explanation():
    found = question(
        "Is `[[this]]` text?\n```\n- [x] code\n</quiz>\n```\n"
        "* [X] **Yes**\n> One\n>\n> Two\n\n- [] No\n- [x] Maybe\n\n> Quoted explanation"
    )

    assert found.prompt == "Is `[[this]]` text?\n```\n- [x] code\n</quiz>\n```"
    assert found.key == {0, 2}
    assert found.blanks == ()
    assert found.choices[0] == Choice(
        "**Yes**", True, "One\n\nTwo", "<strong>Yes</strong>", "<p>One</p>\n<p>Two</p>"
    )
    assert found.explanation == "> Quoted explanation"
    assert Question.from_dict(json.loads(json.dumps(asdict(found)))) == found


def test_blanks_work_in_text_and_code_and_leave_no_answer_behind():
    found = question("**[[ Paris ]]**, `[[len]]`\n```py\n[[print]]([[1], [2]])\n```\n---\n[[No]]")

    answers = [accepted.text for (accepted,) in found.blanks]
    assert answers == ["Paris", "len", "print"]
    assert found.prompt_html.count(BLANK) == 3
    assert not any(answer in found.prompt_html for answer in answers)
    assert found.explanation_html == "<p>[[No]]</p>"


@pytest.mark.parametrize(
    "source",
    [
        "Text\n" + quiz(BODY) + "Text",
        indent(quiz(BODY), "    "),
        "    code\n" + indent(quiz(BODY), "    "),
        "1. Item\n" + indent(quiz(BODY), "   "),
        indent(quiz(BODY), "> ", lambda line: True),
        '=== "Tab"\n\n' + indent(quiz(BODY), "\t"),
        "<details>\n<summary>Try</summary>\n" + quiz(BODY) + "</details>",
        "a|b\n-|-\n" + quiz(BODY),
        "$$\n" + quiz(BODY) + "$$",
        f"<quiz>{BODY}</quiz>",
        "\ufeff" + quiz(BODY).replace("\n", "\r\n"),
    ],
)
def test_a_question_is_found_wherever_it_stands(source):
    (found,) = parse_lesson(source).questions

    assert [choice.text for choice in found.choices] == ["Right", "Wrong"]
    assert found.key == {0}
    assert "ZEBRA" not in str(page(source))


@pytest.mark.parametrize(
    "source", [f"```\n{quiz(BODY)}```", "Write `<quiz>` and `</quiz>`.", f"<!--\n{quiz(BODY)}-->"]
)
def test_tags_in_code_or_a_comment_are_no_question(source):
    document = parse_lesson(source)

    assert (document.questions, document.problems) == ([], [])


@pytest.mark.parametrize(
    "source",
    [
        f"<quiz>\n{BODY}",
        f"<quiz>\n{BODY}\n<quiz>",
        f"<quiz>\n{BODY}\n</Quiz>",
        f"<quiz>\n{BODY}\n</quizz>",
        f"<quiz>\n{BODY}\n[/quiz]",
        f"{BODY}\n</quiz>",
        f"<Quiz>\n{BODY}\n</Quiz>",
        f"<qiuz>\n{BODY}\n</qiuz>",
        f"<quiz id=1>\n{BODY}\n</quiz>",
        f"<quiz\n{BODY}\n</quiz",
        f"< quiz >\n{BODY}\n</ quiz>",
        f"<?quiz?>\n{BODY}\n<?/quiz?>",
        f"Try: <quiz>\n{BODY}",
        f"<div><quiz>\n{BODY}",
        f"> <quiz>\n{BODY}",
        f"- <quiz>\n{BODY}",
        f"```python\nunclosed\n\n{quiz(BODY)}",
        f"<!-- unclosed\n\n{quiz(BODY)}",
        f"<pre>\n{quiz(BODY)}",
        quiz(f"```\n{BODY}"),
    ],
)
def test_a_broken_tag_is_an_error_and_prints_no_key(source):
    document = parse_lesson(source)

    assert document.errors
    assert "ZEBRA" not in body_html(document) + str(document.sections)


def test_nothing_of_an_explanation_reaches_the_rest_of_the_lesson():
    explanation = "## ZEBRA\n\nSee[^1][^2] <b id=ZEBRA>\n\n[^2]: ZEBRA\n\n<!-- ZEBRA -->"
    document = parse_lesson(quiz(f"Q\n- [x] a\n- [ ] b\n\n{explanation}") + "\n[^1]: ZEBRA")

    rest = [body_html(document), document.sections, document.headings, document.anchors]
    assert "zebra" not in str([*rest, document.title]).lower()
    assert document.questions[0].explanation_html.count("ZEBRA") == 2


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Q", 1, "no choices"),
        ("- [x] a\n- [ ] b", 1, "no text"),
        ("Q\n- [ ] a\n- [ ] b", 1, "No choice is marked"),
        ("Q\n- [x] a\n- [y] b", 4, "no box"),
        ("Q\n- [x] a\n- [ ]", 4, "no text"),
        ("Q\n- [x] a\n- [ ] <head>", 4, "shows no text"),
        ("Q\n- [x] a\n\n> late\n- [ ] b", 5, "directly under"),
        ("Q\n- [x] a\n\nstray\n- [ ] b", 5, "belongs to no choice"),
        ("Q\n-[x] a\n- [x] b\n- [ ] c", 3, "Write a choice"),
        ("Q\n- [x] a\n- [ ] b\n  - [x] c", 5, "Write a choice"),
        ("Q\n- [x] same  text\n- [ ] *same* text", 4, "cannot be told"),
        ("Q [[ ]]", 1, "blank is empty"),
        ('<img alt="[[x]]" src="a.png">', 1, "cannot stand"),
        ("Q [[x]]\n```playground\n```", 1, "cannot hold"),
        ("Q\n" + "".join(f"- [x] {n}\n" for n in range(27)), 1, "at most 26"),
        ("[[x]]" * 31, 1, "at most 30"),
    ],
)
def test_a_faulty_question_is_an_error_on_its_line(text, line, words):
    (problem,) = parse_lesson(quiz(text)).errors

    assert problem.line == line
    assert words in problem.message


def test_one_faulty_question_leaves_the_others():
    source = quiz("Q") + quiz(BODY)

    assert only_problem(source).line == 1
    assert parse_lesson(source).questions[0].line == 4


@pytest.mark.parametrize("pair", [("None", "none"), ("x<sup>2</sup>", "x2"), ("![](a)", "![](b)")])
def test_choices_that_differ_a_little_are_allowed(pair):
    assert len(question("Q\n- [x] {}\n- [ ] {}".format(*pair)).choices) == 2


@pytest.mark.parametrize(
    "ending",
    [
        "All of the above",
        "**None** of these.",
        "Both A and B",
        "A and C only",
        "(a) or (b)",
        "Neither",
        "Both are correct",
        "Options 1 and 2",
        "Same as option B, but slower",
        "The first two",
        "Todas las anteriores",
        "以上都不是",
        "جميع ما سبق",
        "Keine der genannten Antworten",
        "Plain\n\nLa opción B es falsa.",
        "Plain\n\nAntwort C stimmt nicht.",
        "Plain\n\n选项B是错的。",
        "Plain\n\nThe second option is a trap.",
        "Plain\n\nB is wrong.",
    ],
)
def test_order_is_kept_when_the_wording_depends_on_it(ending):
    assert question(f"Q\n- [x] One\n- [ ] Two\n- [ ] {ending}").keep_order


@pytest.mark.parametrize(
    "ending",
    [
        "Both the client and the server",
        "All tools are listed",
        "Scores above the mark",
        "`None`",
        "C",
        "Answer a request",
        "A server",
        "1 and 2",
    ],
)
def test_ordinary_choices_are_shuffled(ending):
    assert not question(f"Q\n- [x] One\n- [ ] Two\n- [ ] {ending}").keep_order


def test_a_written_question_is_the_text_it_was_read_from():
    assert write_question(question(BODY)) == quiz(BODY)


def test_text_that_would_change_the_key_cannot_be_written():
    choices = Choice("a", True), Choice("b\n- [x] c", False)

    with pytest.raises(QuestionError):
        write_question(Question("Q", choices))
