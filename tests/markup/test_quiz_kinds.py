"""The syntax of settings, long choices, matching and ordering."""

import pytest

from markup.lessons import parse_lesson
from tests.markup.reading import only_problem, question, quiz

LOOP = "```python\nfor i in range({}):\n    print(i)\n```"


def indented(text):
    return text.replace("\n", "\n  ")


@pytest.mark.parametrize("lead", ["", "This one\n", "This one\n\n"])
def test_a_choice_holds_code(lead):
    texts = [lead + LOOP.format(n) for n in (2, 3)]

    found = question(f"Q\n- [x] {indented(texts[0])}\n- [ ] {indented(texts[1])}\n> No.\n\nWhy.")

    assert [choice.text for choice in found.choices] == texts
    assert all("<pre" in choice.html for choice in found.choices)
    assert (found.choices[1].feedback, found.explanation) == ("No.", "Why.")


def test_listings_may_differ_only_in_their_indentation():
    listings = [indented(f"\n```\nif a:\n  b\n{space}c\n```") for space in ("", "  ")]

    assert len(question("Q\n- [x]{}\n- [ ]{}".format(*listings)).choices) == 2


@pytest.mark.parametrize("indent", ["", "  ", "      "])
def test_a_wrapped_choice_is_one_choice(indent):
    found = question(f"Q\n- [x] one\n{indent}two\n- [ ] three\n{indent}four\n\nWhy.")

    assert [choice.text for choice in found.choices] == ["one\ntwo", "three\nfour"]
    assert found.explanation == "Why."


@pytest.mark.parametrize("after", ["Because.", "\n    because()", "\n  Because."])
def test_what_follows_choices_of_one_line_is_the_explanation(after):
    found = question(f"Q\n- [x] a\n- [ ] b\n{after}")

    assert (found.choices[1].text, found.explanation) == ("b", after.lstrip("\n"))


def test_a_last_choice_that_may_be_wrapped_gets_a_warning():
    problem = only_problem(quiz("Q\n- [x] a\n- [ ] b is\nwrapped"))

    assert (problem.line, problem.error) == (5, False)


def test_a_fence_mark_can_be_a_choice():
    assert [c.text for c in question("Q\n- [x] ```\n- [ ] ~~~").choices] == ["```", "~~~"]


def test_matching_shares_partners_and_passes_over_arrows_in_code():
    text = "Match.\n\n- `a -> b` -> one\n- c → one\n- -> two\n\n---\n- Why."
    [found] = parse_lesson(f"<quiz matching points='2,5'>\n{text}\n</quiz>").questions

    assert [(stem.text, stem.partner) for stem in found.stems] == [("`a -> b`", 0), ("c", 0)]
    assert [choice.text for choice in found.choices] == ["one", "two"]
    assert (found.points, found.explanation) == (2.5, "- Why.")


@pytest.mark.parametrize(
    ("settings", "text", "line", "words"),
    [
        ("partail", "[[a]]", 1, "Did you mean `partial`"),
        ("points=0", "[[a]]", 1, "from 0.01"),
        ("partial=no", "[[a]]", 1, "takes no value"),
        ("matching ordering", "[[a]]", 1, "repeats"),
        ('separator="|', "[[a]]", 1, "stray"),
        ("match-case", "Q\n- [x] a\n- [ ] b", 1, "are for [[blanks]]"),
        ('separator="|"', "[[a|]]", 1, "blank is empty"),
        ('separator="|"', "[[a|50%: b]]", 1, "Add `partial`"),
        ("number", "[[nine]]", 1, "is no number"),
        ("number", "[[5 to 1]]", 1, "is no number"),
        ("partial", "Q\n- [50%] a\n- [ ] b", 1, "add up to 50%"),
        ("partial", "Q\n- [x] a\n- [150%] b", 4, "-100% to 100%"),
        ("matching", "Q\n- [x] a\n- [ ] b", 3, "no boxes"),
        ("matching", "Q\n- a -> b\n- c", 4, "Write a pair"),
        ("matching", "Q\n- a -> b\n- a -> c", 4, "cannot be told"),
        ("ordering", "Q\n1. a", 1, "two or more"),
        ("ordering", "Q\n2. a\n1. b", 3, "right order"),
        ("ordering", "Q\n1. a\n2. b\nwrapped", 5, "Indent this line"),
    ],
)
def test_a_faulty_question_is_an_error_on_its_line(settings, text, line, words):
    (problem,) = parse_lesson(f"<quiz {settings}>\n{text}\n</quiz>").errors

    assert problem.line == line
    assert words in problem.message


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("---\nquiz:\nminutes: 10\n---", 3),
        ("---\nAttempts: 1\n---", 2),
        ("---\npass-mark: 90\n---", 2),
        ("---\natempts: 1\n---", 2),
        ("---\ntime_limit: 10\n---", 2),
        ("---\nquiz.minutes: 10\n---", 2),
        ("---\nquizz: {attempts: 1}\n---", 2),
        ("---\nexam:\n  minutes: 10\n---", 2),
        ("---\nrequires: quiz\n---", 2),
        ("---\nquiz: {show_key: later}\n---", 2),
        ("# Exam\n\n---\nquiz: {attempts: 1}\n---", 3),
        ("quiz:\n  attempts: 1\n---", 1),
    ],
)
def test_a_setting_that_would_miss_its_quiz_is_an_error(head, line):
    problem = only_problem(f"{head}\n\n{quiz('[[a]]')}")

    assert (problem.line, problem.error) == (line, True)


def test_without_questions_such_a_key_is_another_tools():
    assert parse_lesson("---\nminutes: 5\n---\n# Slides").problems == []


def test_lint_says_that_a_heading_without_a_number_is_asked_whole():
    source = f"---\nquiz: {{draw: {{A: 1}}}}\n---\n## A\n{quiz('[[a]]')}## B\n{quiz('[[b]]')}"

    assert "under “B”, so all of them are asked" in only_problem(source).message
