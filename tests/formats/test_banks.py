import json

import pytest

from formats.banks import MAX_BANK_BYTES, is_bank, read_bank
from markup.lessons import parse_lesson
from markup.source import Unreadable

FILES = {
    "quiz.json": """[{"question": "Which?", "options": ["One", "Two", "Three"],
        "correct": 1, "explanation": "Because."}]""",
    "exam.json": """{"questions": [{"type": "single", "prompt": "Which?",
        "options": ["One", "Two", "Three"], "correct": [1], "explanation": "Because."}]}""",
    "bank.gift": "// note\n$CATEGORY: x\n\n::Q1:: Which? {\n~One\n=Two\n\n~Three\n####Because.\n}",
    "gift.txt": "Week one\n\nWhich? {~One =Two ~Three ####Because.}",
    "aiken.txt": "Week one\n\nWhich?\n\nA) One\nb. Two\nC. Three\nAnswer: b\nFeedback: Because.",
    "bank.csv": "question,a,b,c,answer,explanation\nWhich?,One,Two,Three,B,Because.",
    "excel.CSV": "sep=;\nWeek one;;\n;;\nKEY;Question;Option 1;Option 2;Option 3;Feedback\n"
    ";;\n2; Which? ;One;Two;Three;Because.\n",
    "piped.tsv": "Question\tChoices\tAnswer\tExplanation\nWhich?\tOne|Two|Three\ttwo\tBecause.",
    "bank.xml": """<?xml version="1.0"?>
        <quiz><question type="category"/><question type="multichoice">
        <questiontext><text>&lt;p&gt;Which?&lt;/p&gt;</text></questiontext>
        <generalfeedback><text>Because.</text></generalfeedback><single>true</single>
        <answer fraction="0"><text>One</text></answer>
        <answer fraction="100.0"><text>Two</text></answer>
        <answer><text>Three</text></answer></question></quiz>""",
}
WRITTEN = "<quiz>\nWhich?\n- [ ] One\n- [x] Two\n- [ ] Three\n\nBecause.\n</quiz>\n"


def moodle(kind, inner, prompt="<text>Q</text>"):
    inner = f"<questiontext>{prompt}</questiontext>{inner}"
    return f'<quiz><question type="{kind}">{inner}</question></quiz>'


def answer(fraction, text, inner=""):
    return f'<answer fraction="{fraction}"><text>{text}</text>{inner}</answer>'


def option_list(*keys):
    return json.dumps([{"question": "Q", "options": ["a", "b"], "correct": key} for key in keys])


def only_question(name, text):
    (question,) = read_bank(name, text.encode()).questions
    return question


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff\r\n", "\r\n"), ("", "\r")])
def test_every_format_gives_the_same_question_however_it_was_saved(name, start, newline):
    data = (start + FILES[name].replace("\n", newline)).encode()
    bank = read_bank(name, data)

    assert is_bank(name, data)
    assert (bank.markdown(), bank.skipped) == (WRITTEN, [])


@pytest.mark.parametrize("name", ["gift.txt", "aiken.txt", "excel.CSV"])
def test_a_line_above_the_questions_is_the_title(name):
    assert read_bank(name, FILES[name].encode()).title == "Week one"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("package.json", b'{"name": "x"}'),
        ("notes.txt", b"Answer: soon"),
        ("sales.csv", b"year,total\n2020,5"),
        ("feed.xml", b"<rss/>"),
        ("photo.png", b"\x89PNG"),
        ("lesson.md", WRITTEN.encode()),
    ],
)
def test_other_files_are_not_banks(name, data):
    assert not is_bank(name, data)


def test_a_page_gives_its_good_questions_and_reports_the_rest():
    bank = read_bank("page.md", f"# T\n<quiz>\nQ\n</quiz>\n{WRITTEN}".encode())

    assert bank.markdown() == WRITTEN
    assert [(skipped.number, skipped.line) for skipped in bank.skipped] == [(1, 2)]


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("a.gift", "Q {~%50%a ~%-100%b ~%50%c}", {0, 2}),
        ("a.gift", "Q {~%50%a =b ~c}", {1}),
        ("a.gift", "Q {f}", {1}),
        ("a.json", option_list("1"), {1}),
        ("a.json", option_list(1.0), {1}),
        ("a.gift", r"Q {~1\=2 =2\=2 ~\{\~\#\}}", {1}),
        ("a.aiken", "A. thaliana is?\nA. a\nB. b\nC. c\nANSWER: A, C", {0, 2}),
        ("a.csv", "question,a,b,c,answer\nQ,x,,y,C", {1}),
        ("a.csv", "question,a,b,c,answer\nQ,C,Go,Rust,(C)", {2}),
        ("a.csv", "question,a,b,c,answer\nQ,3,1,2,1", {1}),
        ("a.csv", "question,a,b,answer\nQ,False,True,T", {1}),
        ("a.csv", "question,option 0,option 1,answer\nQ,x,y,A", {0}),
        ("a.csv", "question,type,answer\nQ,True/False,0", {1}),
        ("a.csv", "question,choices,answer\nQ,a1|b1|c1|d1,D", {3}),
        ("a.aiken", "truefalse\nQ\nANSWER: F", {1}),
        ("a.json", f'{{"countFrom": 1, "questions": {option_list(2)}}}', {1}),
        ("a.csv", "Q,(A) x,(B) y,B", {1}),
        ("a.xml", moodle("multichoice", answer(100, "a") + answer(100, "b")), {0, 1}),
        ("a.xml", moodle("truefalse", answer(0, "true") + answer(100, "false")), {1}),
    ],
)
def test_keys_come_in_as_their_format_means_them(name, text, key):
    assert only_question(name, text).key == key


def test_true_or_false_feedback_goes_to_the_choice_that_earns_it():
    true, false = only_question("a.gift", "Q {FALSE#No, look again#Well done}").choices

    assert (true.feedback, false.feedback) == ("No, look again", "Well done")


@pytest.mark.parametrize(
    ("name", "text", "prompt"),
    [
        ("a.gift", "It is {=Paris =paris} today.", "It is [[Paris]] today."),
        ("a.csv", "question,answer\nIt is ____.,Paris", "It is [[Paris]]."),
        ("a.xml", moodle("shortanswer", answer(100, "Paris") + answer(0, "*")), "Q\n\n[[Paris]]"),
    ],
)
def test_a_short_answer_becomes_a_blank(name, text, prompt):
    assert only_question(name, text).prompt == prompt


def test_moodles_html_keeps_its_meaning_and_its_images():
    html = (
        '<p style="color:red">1. Is <b>a*b</b> \\(x^2\\)?</p><pre>if a &lt; b:<br>  go()</pre>'
        '<ul><li>[x]</li></ul><img src="@@PLUGINFILE@@/a%20b.png" alt="Dot"><script>x</script>'
    )
    prompt = f'<text><![CDATA[{html}]]></text><file name="a b.png">AAAA</file>'
    inner = answer(100, "a", "<feedback><text>Yes</text></feedback>") + answer(0, "b")
    question = only_question("a.xml", moodle("multichoice", inner, prompt))

    assert question.prompt.split("\n\n") == [
        "1\\. Is <b>a\\*b</b> $`x^2`$?",
        "```\nif a < b:\n  go()\n```",
        "<ul> <li>&#91;x]</li> </ul>",
        '<img src="data:image/png;base64,AAAA" alt="Dot">',
    ]
    assert question.choices[0].feedback == "Yes"


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.gift", "Q {}", "essay"),
        ("a.gift", "Q {" + "~a" * 30 + "=b}", "more than 26"),
        ("a.gift", "Q {#five}", "not a number"),
        ("a.gift", "Q {#1,500}", "not a number"),
        ("a.gift", "Q {#}", "no answer"),
        ("a.gift", "Q {=a -> 1 =b -> 2 =c}", "nothing to be matched"),
        ("a.gift", "Q {=x = 4}", "= inside"),
        ("a.gift", "Q {=%50%four}", "full mark"),
        ("a.gift", "Q {=fo*}", "wildcard"),
        ("a.gift", "Q {=a ~x=1 ~c}", "= inside"),
        ("a.gift", "Q {\n~x = 1\n~y\n}", "= inside"),
        ("a.gift", "Q {~%50%x = 1 ~%50%y ~z}", "= inside"),
        ("a.gift", "Q {=a ~b} and {=c ~d}", "one pair of braces"),
        ("a.gift", "Q {=a ~b ~b}", "cannot be told"),
        ("a.aiken", "Q\nA. a\nB. b\nANSWER: C", "from A to B"),
        ("a.aiken", "Q\nA. a\nC. c\nANSWER: C", "in order"),
        ("a.aiken", "Q\nA. a\nB. b\nNext?\nA. c\nB. d\nANSWER: A", "in order"),
        ("a.aiken", "essay\nQ", "essay"),
        ("a.json", option_list(5), "0 to 1"),
        ("a.json", option_list(-1), "0 to 1"),
        ("a.json", '[{"question": "Q", "options": ["1", "2"], "correct": "1"}]', "0 to 1"),
        ("a.json", option_list(True), "0 to 1"),
        ("a.json", option_list([]), "No choice"),
        ("a.csv", "question,a,b,c,answer\nQ,C,Go,Rust,C", "label of one choice"),
        ("a.csv", "question,a,b,answer\nQ,x,y,1", "neither"),
        ("a.csv", "question,1,2,answer\nQ,x,y,1\nQ,x,y,0", "neither"),
        ("a.csv", "question,a,b,answer\nQ, really,x,B,A", "more cells"),
        ("a.csv", "question,answer,wrong one\nQ,x,y", "no choices"),
        ("a.xml", moodle("cloze", ""), "cloze"),
        ("a.xml", moodle("multichoice", answer("nan", "a")), "not a number"),
        ("a.xml", moodle("truefalse", answer(100, "true") + answer(100, "false")), "Both"),
        ("a.aiken", "shortanswer\nQ\nANSWER: 1,000", "one number or two"),
        ("a.csv", "question,answer\nWhich letter is force?,F", "may mean true or false"),
        ("a.csv", "question,answer\nThe sky is blue.,1", "may mean true or false"),
        ("a.csv", "question,type,answer\nQ,True/False,maybe", "neither true nor false"),
        ("a.csv", "question,a,b,c,answer\nQ,2,4,6,2\nQ,x,y,z,3", "label of one choice"),
        ("a.xml", moodle("multichoice", answer("all", "a")), "not a number"),
    ],
)
def test_what_cannot_come_in_with_its_key_is_skipped_with_the_reason(name, text, reason):
    bank = read_bank(name, text.encode())

    assert bank.questions == []
    assert reason in bank.skipped[0].reason


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.gift", "Q {T}\n\n// essay\nQ {}"),
        ("a.json", '[{"question": "{", "options": [1, 2], "correct": 0},\n\n\n{"x": {}}]'),
        ("a.csv", 'question,answer\n"Two\nlines",true\nQ,'),
        ("a.aiken", "Q\nANSWER: true\n\nQ\nA. a"),
    ],
)
def test_a_skipped_question_is_named_by_number_and_line(name, text):
    (skipped,) = read_bank(name, text.encode()).skipped

    assert (skipped.number, skipped.line) == (2, 4)


@pytest.mark.parametrize(
    ("name", "data", "line", "words"),
    [
        ("a.json", b"[\n{,}]", 2, "not valid JSON"),
        ("a.json", b"[" * 200_000, 1, "nested"),
        ("a.json", b"[]", 1, "no questions"),
        ("a.json", option_list(1, 2, 2).encode(), 1, "count from 1"),
        ("a.json", option_list(1, 2).encode(), 1, "count from 1"),
        ("a.json", option_list(0, 1, "2").encode(), 1, "count from 1"),
        ("a.json", option_list(1, [1, 2]).encode(), 1, "count from 1"),
        ("a.xlsx", b"PK", 1, "not a spreadsheet"),
        ("a.xml", b"\n<quiz>\n<question></quiz>", 3, "not valid XML"),
        ("a.xml", b'<!DOCTYPE quiz [<!ENTITY a "b">]><quiz/>', 1, "entities"),
        ("a.csv", b"name,age\nx,1", 1, "No header"),
        ("a.csv", b'question,answer\n"Open,true\nQ,false', 2, "quotes"),
        ("a.csv", b"question,answer,key\n", 1, "repeats"),
        ("a.gift", b"Q {T}\n\nCaf\xe9 {T}", 3, "UTF-8"),
        ("a.gift", b" " * (MAX_BANK_BYTES + 1), 1, "at most 5 MB"),
        ("a.docx", b"x", 1, "not a question bank"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_line_and_cause(name, data, line, words):
    with pytest.raises(Unreadable, match=words) as error:
        read_bank(name, data)

    assert error.value.line == line


def capitals(*keyed, **more):
    cities = ["Paris", "Rome", "Oslo", "Bern"]
    items = [
        {"question": "Which?", "options": cities, "correct": key, "explanation": explanation}
        for key, explanation in keyed
    ]
    return json.dumps({"questions": items, **more}).encode()


@pytest.mark.parametrize(
    "keyed",
    [
        [(1, "")] * 10,
        [(1, "Paris lies on the Seine.")],
        [(2, "It is ROME."), (3, "Oslo, on its fjord."), (1, "Not Rome, as many think.")],
    ],
)
def test_a_bank_with_a_sign_of_counting_from_1_is_refused_until_it_says(keyed):
    with pytest.raises(Unreadable, match="may count from 1"):
        read_bank("a.json", capitals(*keyed))

    for first in (0, 1):
        bank = read_bank("a.json", capitals(*keyed, countFrom=first))
        assert bank.questions[0].key == {keyed[0][0] - first}


@pytest.mark.parametrize(
    "keyed",
    [
        [(1, "Not Paris."), (0, "")],
        [(1, "It is Rome."), (2, "Oslo."), (3, "")],
        [(1, "Rome.")] * 10,
    ],
)
def test_a_bank_with_a_sign_of_counting_from_0_needs_no_word(keyed):
    bank = read_bank("a.json", capitals(*keyed))

    assert (bank.questions[0].key, bank.warnings) == ({1}, [])


@pytest.mark.parametrize(
    "keyed",
    [
        [(1, "")] * 9,
        [(1, "Rome, and not Paris.")],
        [(1, "A comparison shows it.")],
        [(1, "Not Paris."), (2, "Oslo.")],
    ],
)
def test_a_short_bank_with_no_sign_is_called_ambiguous_until_it_says(keyed):
    (warning,) = read_bank("a.json", capitals(*keyed)).warnings

    assert "ambiguous" in warning.message
    assert "“Rome”" in warning.message
    assert not read_bank("a.json", capitals(*keyed, countFrom=0)).warnings


def test_an_explanation_tells_the_count_without_quoting_a_whole_option():
    options = ["It boils the water first", "It warms the pot", "Nothing at all"]
    item = {"question": "Q", "options": options, "correct": 1, "explanation": "Water boils."}

    with pytest.raises(Unreadable, match="may count from 1"):
        read_bank("a.json", json.dumps([item]).encode())


def test_a_short_code_in_plain_text_stays_as_typed():
    bank = read_bank("a.csv", b"question,a,b,answer\nIs :tada::x: a code?,:+1:,No,A")
    (question,) = parse_lesson(bank.markdown()).questions

    assert question.prompt_html == "<p>Is :tada::x: a code?</p>"
    assert question.choices[0].html == ":+1:"


def test_choices_follow_their_letters_whatever_the_order_of_the_columns():
    (question,) = read_bank("a.csv", b"c,answer,b,question,a\nBoth A and B,C,Two,Q?,One").questions

    assert [choice.text for choice in question.choices] == ["One", "Two", "Both A and B"]
    assert question.key == {2}
