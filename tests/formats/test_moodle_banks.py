"""GIFT and Moodle XML mean what they mean in Moodle, or the bank says how they differ."""

from fractions import Fraction

import pytest
from bs4 import BeautifulSoup

from formats.banks import read_bank
from markup.lessons import parse_lesson
from markup.source import Unreadable
from quizzes.kinds import kind_of
from tests.formats.test_banks import answer, moodle

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
A_OR_B = answer(100, "a") + answer(0, "b")
STEPS = answer(1, "Knead") + answer(2, "Prove") + answer(3, "Bake")
PAIRS = "".join(
    f"<subquestion><text>{stem}</text><answer><text>{partner}</text></answer></subquestion>"
    for stem, partner in [("", "pascal"), ("Force", "newton"), ("Work", "joule"), ("Heat", "joule")]
)
UNITS = "<units><unit><multiplier>1</multiplier><unit_name>m</unit_name></unit></units>"
TOLERANT = answer(100, "9.81", "<tolerance>0.05</tolerance>")
EVERY_KIND = {
    "kinds.gift": "$CATEGORY: top/A\n\nQ {#=5:1#Yes =%50%1..9 ~#No}\n\nQ {=a =%50%b#Near}\n\n"
    "Q \\(x\\) {=a -> 1 =b -> 2 = -> 3}\n\n<b>Q</b> {>3 ALL V ABS\na\nb\n}\n\nQ {~%50%a ~%50%b}",
    "kinds.xml": "".join(
        [
            moodle("numerical", f"{TOLERANT}{UNITS}<defaultgrade>2</defaultgrade>"),
            moodle("matching", PAIRS),
            moodle("ordering", f"{STEPS}<selectcount>2</selectcount>"),
        ]
    ).replace("</quiz><quiz>", ""),
}


def read(text):
    return read_bank("a.xml" if text.startswith("<quiz>") else "a.gift", text.encode())


def published(text):
    bank = read(text)
    document = parse_lesson(bank.markdown())
    assert (bank.skipped, document.problems) == ([], [])
    (question,) = document.questions
    return question


def html(text, more=""):
    return f"<text><![CDATA[{text}]]></text>{more}"


def soup(text):
    return BeautifulSoup(f"<div>{text}</div>", "html.parser")


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("Q {#9.81:0.05}", {"9.76": 1, "9.86": 1, "9.87": 0}),
        ("Q {#-2..-5}", {"-5": 1, "-2": 1, "0": 0}),
        ("Q {#3,5}", {"3.50": 1, "35": 0}),
        ("Q {#\n=1822:0#Yes\n=%50%1822:2\n~#No}", {"1822": 1, "1820": HALF, "1819": 0}),
        ("Q {#=%100%6.0E+23:1.0E+22#}", {"6.1e23": 1, "6.2e23": 0}),
        ("Q {=colour =color =%50%hue}", {"Color": 1, "colour": 1, "hue": HALF, "red": 0}),
        ("Q {= a = b}", {"a": 1, "b": 1}),
        ("Q {=a|b =c}", {"a|b": 1, "a": 0}),
        ("Q {=%0%Pa* =Paris =Rome}", {"Paris": 0, "Rome": 1}),
        (r"Q {=2\*3}", {"2*3": 1, "243": 0}),
        ("Q {=3.1}", {"3.1": 1, "3.10": 0}),
        (moodle("shortanswer", answer(100, "Co") + "<usecase>1</usecase>"), {"Co": 1, "CO": 0}),
        (moodle("numerical", TOLERANT + answer(0, "*")), {"9.8": 1, "9.7": 0}),
        ("Q {=Full ~%50%A ~%50%B ~C}", {(0,): 1, (1,): HALF, (3,): 0, (1, 2): 0}),
        ("Q {~%50%a ~%50%b ~%-50%c ~d}", {(0, 1): 1, (0,): HALF, (0, 2): 0, (0, 1, 3): 1}),
        ("Q {=a -> 1 =b -> 2 = -> 3}", {(0, 1): 1, (0, 2): HALF}),
        (moodle("matching", PAIRS), {(0, 1, 1): 1, (0, 2, 2): THIRD}),
        ("Q {>3 ALL VERTICAL ABSOLUTE_POSITION SHOW abc\na\nb\nc\n}", {(0, 2, 1): THIRD}),
        (
            moodle("ordering", f"{STEPS}<gradingtype>ALL_OR_NOTHING</gradingtype>"),
            {(0, 1, 2): 1, (0, 2, 1): 0},
        ),
    ],
)
def test_a_response_earns_what_moodle_gives(text, marks):
    kind = kind_of(published(text))

    for response, mark in marks.items():
        assert kind.score([response] if isinstance(response, str) else list(response)) == mark
    assert read(text).notes == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Q {=a ~%-25%b}", "took marks away"),
        ("Q {=a =b ~c}", "several earn the full mark"),
        ("Q {~%100%a ~b}", "let them tick several"),
        ("Q {~%60%a ~%60%b ~c}", "do not add up"),
        ("Q {~%33%a ~%33%b ~%33%c}", "earned 99%"),
        ("Q {=Paris =Par*}", "“Par*” is left out"),
        ("Q {#=%50%5:2 =5}", "fits two answers"),
        ("Q {#=5 =%10%*}", "outside its answers"),
        ("Q {>3\na\nb\nc\n}", "measured it another way"),
        ("Q {>3 RANDOM V ABS\na\nb\nc\nd\n}", "drew some"),
        ('Q <img src\\="@@PLUGINFILE@@/a.png"> {T}', "“a.png” did not come"),
        ('[html]Q <audio controls src\\="https://example.org/a.mp3"></audio> {T}', "does not play"),
        (moodle("numerical", TOLERANT + UNITS), "type just a number"),
        (moodle("truefalse", A_OR_B + "<defaultgrade>0</defaultgrade>"), "worth 0.01"),
        (moodle("multichoice", A_OR_B + "<hint><text>Think</text></hint>"), "hints"),
    ],
)
def test_a_difference_from_moodle_is_reported(text, words):
    bank = read(text)

    assert len(bank.questions) == 1
    assert any(words in note.message for note in bank.notes)


def test_questions_that_differ_in_one_way_share_a_note():
    (note,) = read("Q {T}\n\n" + "Q {=a ~%-25%b}\n\n" * 30).notes

    assert note.line == 3
    assert note.message.startswith("Questions 2, 3, ")
    assert "21 and 10 more: " in note.message


def test_a_grade_becomes_points_and_a_unit_follows_the_blank():
    question = published(moodle("numerical", f"{TOLERANT}{UNITS}<defaultgrade>2.50</defaultgrade>"))

    assert (question.points, question.prompt) == (2.5, "Q\n\n[[9.81 ± 0.05]] m")


@pytest.mark.parametrize(("setting", "kept"), [("0", True), ("false", True), ("true", False)])
def test_choices_keep_their_order_if_moodle_kept_it(setting, kept):
    text = moodle("multichoice", f"{A_OR_B}<shuffleanswers>{setting}</shuffleanswers>")

    assert published(text).keep_order is kept


def test_feedback_that_has_no_choice_is_in_the_explanation():
    combined = (
        "<correctfeedback><text>Your answer is correct.</text></correctfeedback>"
        "<incorrectfeedback><text>Read on.</text></incorrectfeedback>"
    )

    assert (
        published(moodle("multichoice", A_OR_B + combined)).explanation == "**If wrong:** Read on."
    )
    assert published("Q {#=5#Yes ~#No ####So.}").explanation.split("\n\n") == [
        "**5:** Yes",
        "**Any other answer:** No",
        "So.",
    ]


LISTING = "for i in x:\n    go()\n\nstop()"


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("html", f"<p>1. This</p><p>one:</p><pre>{LISTING}</pre><p>- End</p>"),
        ("html", f"<pre>{LISTING}</pre>"),
        ("markdown", f"This one:\n\n```\n{LISTING}\n```"),
        ("plain_text", f"This one:\n\n```\n{LISTING}\n```"),
    ],
)
def test_a_choice_keeps_its_listing(form, text, place):
    answers = [answer(0, "b")]
    answers.insert(place, f'<answer fraction="100" format="{form}">{html(text)}</answer>')
    question = published(moodle("multichoice", "".join(answers)))

    assert soup(question.choices[place].html).pre.text.strip() == LISTING
    assert (question.key, question.explanation) == ({place}, "")


def test_a_pair_can_hold_an_arrow_or_a_listing():
    pairs = PAIRS.replace("<text>Force</text>", html(f"<pre>{LISTING}</pre>"))
    question = published(
        moodle("matching", pairs.replace("Work", "a → b").replace("newton", "c -> d"))
    )

    assert soup(question.stems[0].html).pre.text.strip() == LISTING
    assert soup(question.stems[1].html).text == "a → b"
    assert soup(question.choices[0].html).text == "c -> d"


def test_an_answer_has_the_format_of_its_question():
    text = moodle("multichoice", answer(100, "**a**") + answer(0, "b"))
    text = text.replace("<questiontext>", '<questiontext format="markdown">')

    assert published(text).choices[0].html == "<strong>a</strong>"


def test_unmarked_gift_may_hold_html_and_a_lone_tag_is_text():
    question = published("Is H<sub>2</sub>O<br>wet &amp; <b>cold</b>? {=<head> ~<br> ~a<b}")

    assert question.prompt_html == "<p>Is H<sub>2</sub>O<br>wet &amp; <b>cold</b>?</p>"
    assert [soup(choice.html).text for choice in question.choices] == ["<head>", "<br>", "a<b"]


@pytest.mark.parametrize(
    "formula", [r"\(a<b\)", r"\[a \\[2pt] b\]", "$$a_1 * b_2$$", r"\(a \neq b\)"]
)
@pytest.mark.parametrize("around", ["Is {}?", "<ul><li>{}</li></ul>", "<table><tr><td>{}</table>"])
def test_formulas_are_typeset(formula, around):
    text = around.format(formula)
    gift = text.replace("\\\\", "\\\\\\\\")
    for bank in [moodle("multichoice", A_OR_B, html(text)), f"{gift} {{T}}"]:
        page = soup(published(bank).prompt_html)

        assert len(page.select("math")) == 1
        assert [name.text for name in page.select("mi")] == ["a", "b"]


def test_a_formula_may_hold_a_break_and_code_holds_no_formula():
    text = r"\(a +<br>b\) <code>\(c\)</code><pre>$$ d<br>$$</pre>"
    page = soup(published(moodle("multichoice", A_OR_B, html(text))).prompt_html)

    assert [formula.text for formula in page.select("math")] == ["a+b"]
    assert [code.text.strip() for code in page.select("code")] == [r"\(c\)", "$$ d\n$$"]


def test_an_escaped_backslash_opens_no_formula():
    text = r"a \\[b\] c"

    assert soup(published(moodle("multichoice", A_OR_B, html(text))).prompt_html).text == text


def test_images_come_in_however_they_are_named():
    sources = ["x/a%20b.png?time=17", "x/a b.png", "x/a%20b.png"]
    images = "".join(f'<img src="@@PLUGINFILE@@/{source}">' for source in sources)
    prompt = html(images, '<file name="a b.png" path="/x/">AA\nAA</file>')
    old = "<image>pics/c.gif</image><image_base64>BBBB</image_base64>"
    page = soup(published(moodle("multichoice", A_OR_B + old, prompt)).prompt_html)

    assert [image["src"] for image in page.select("img")] == [
        *["data:image/png;base64,AAAA"] * 3,
        "data:image/gif;base64,BBBB",
    ]


def test_an_image_shown_many_times_cannot_grow_without_bound(monkeypatch):
    def showing(times):
        file = f'<file name="a.png">{"A" * 10_000}</file>'
        return moodle("multichoice", A_OR_B, html('<img src="@@PLUGINFILE@@/a.png">' * times, file))

    assert "Make them smaller" in read(showing(1000)).skipped[0].reason
    monkeypatch.setattr("formats.banks.MAX_MARKDOWN", 1_000_000)  # filling the real one takes long
    with pytest.raises(Unreadable, match="too large"):
        read((showing(45) * 3).replace("</quiz><quiz>", ""))


@pytest.mark.parametrize(
    ("paths", "title", "sections"),
    [
        (["$course$/top"], "", [""]),
        (["$course$/top/Default for Physics"], "Physics", [""]),
        (["top/Physics/AC//DC", "top/Physics/Heat/Gas"], "Physics", ["AC/DC", "Heat / Gas"]),
    ],
)
def test_categories_give_the_title_and_headings(paths, title, sections):
    category = '<question type="category"><category><text>{}</text></category></question>'
    question = moodle("truefalse", A_OR_B).removeprefix("<quiz>").removesuffix("</quiz>")
    xml = category.format("$course$/top") + "".join(category.format(p) + question for p in paths)
    gift = "".join(f"$CATEGORY: {path}\n\nQ {{T}}\n\n" for path in paths)

    for bank in [read(f"<quiz>{xml}</quiz>"), read(gift)]:
        assert (bank.title, [each.section for each in bank.questions]) == (title, sections)
