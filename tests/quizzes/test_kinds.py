"""Each kind of question, at the level of its own module."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markup.lessons import parse_lesson
from markup.quiz.writing import write_question
from quizzes.kinds import KINDS, key_changed, kind_of
from quizzes.kinds.base import Pick, Unmappable


def read(text, settings=""):
    document = parse_lesson(f"<quiz {settings}>\n{text}\n</quiz>")
    assert not document.errors
    return document.questions[0]


def score(text, settings, response):
    return kind_of(read(text, settings)).score(response)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("don't", "don’t"),
        ("don’t", "don't"),
        ("don't", "don´t"),
        ("don't", "don`t"),
        ('"yes"', "„Yes“"),
        ("--help", "—help"),
        ("x-ray", "x–ray"),
        ("-32021", "−32021"),
        ("wait...", "wait…"),
        ("New York", " new\u00a0 york "),
        ("café", "cafe\u0301"),
        ("MCP", "ＭＣＰ"),
        ("カタカナ", "ｶﾀｶﾅ"),
        ("µm", "μm"),
        ("istanbul", "İstanbul"),
        ("یک", "يك"),
        ("file", "\u200fﬁle"),
        ("int | str", "INT | STR"),
        ("0.6", ".6"),
        ("0.6", "0.60"),
        ("0.6", "0,6"),
        ("0,6", "0.6"),
        ("0.6", "6e-1"),
        ("0.6", "٠٫٦"),
        ("0.125", "0,125"),
        ("1000", "1,000"),
        ("1234.5", "1.234,5"),
        ("1234.5", "1 234,5"),
        ("7", "+7.0"),
        ("3.10", "3.10"),
    ],
)
def test_the_same_text_or_value_is_right(key, typed):
    assert score(f"[[{key}]]", "", [typed]) == 1


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("0.6", "0.61"),
        ("0.6", "0.6000000000000000001"),
        ("0.6", "6"),
        ("0", "."),
        ("0", "nan"),
        ("0", "1e-999"),
        ("1", "1e999999999"),
        ("1", "1,000"),
        ("10", "1_0"),
        ("12", "1 2"),
        ("3.10", "3.1"),
        ("007", "7"),
        ("x²", "x2"),
        ("102", "10²"),
        ("café", "cafe"),
        ("--help", "-help"),
        ("`", "'"),
        ("int | str", "int"),
        ("1..5", "3"),
    ],
)
def test_other_text_or_another_value_is_wrong(key, typed):
    assert score(f"[[{key}]]", "", [typed]) == 0


@pytest.mark.parametrize(
    ("text", "settings", "response", "expected"),
    [
        ("[[colour | color]]", 'separator="|"', ["Color"], 1),
        ("[[colour or color]]", 'separator=" or "', ["color"], 1),
        ("[[Paris | 50%: Lutetia]]", 'separator="|" partial', ["lutetia"], "1/2"),
        ("[[Co]]", "match-case", ["CO"], 0),
        ("[[don't]]", "match-case", ["don’t"], 1),
        ("[[3.1]]", "literal", ["3.10"], 0),
        ("[[a]] [[2]]", "", ["a", "3"], 0),
        ("[[a]] [[2]]", "partial", ["b", "2.0"], "1/2"),
        ("[[2.50]]", "number", ["2,5"], 1),
        ("[[9.81 ± 0.05]]", "number", ["9.86"], 1),
        ("[[9.81 ± 0.05]]", "number", ["9.76"], 1),
        ("[[9.81 +- 0.05]]", "number", ["9.8601"], 0),
        ("[[-200 ± 1%]]", "number", ["−198"], 1),
        ("[[-5 to -1]]", "number", ["-1"], 1),
        ("[[1..5]]", "number", ["5.1"], 0),
        ("[[6.02e23 ± 1%]]", "number", ["6 × 10^23"], 1),
        ("Q\n- [x] a\n- [x] b\n- [ ] c\n- [ ] d", "", [0], 0),
        ("Q\n- [x] a\n- [x] b\n- [ ] c\n- [ ] d", "partial", [0], "1/2"),
        ("Q\n- [x] a\n- [x] b\n- [ ] c\n- [ ] d", "partial", [0, 1, 2], "1/2"),
        ("Q\n- [x] a\n- [x] b\n- [x] c\n- [ ] d", "partial", [0, 1, 2, 3], 0),
        ("Q\n- [x] a\n- [25%] b\n- [ ] c", "partial", [1], "1/4"),
        ("Q\n- [x] a\n- [100%] b\n- [ ] c", "partial", [1], 1),
        ("Q\n- [x] a\n- [100%] b\n- [ ] c", "partial", [0, 1], 0),
        ("Q\n- [33.333%] a\n- [33.333%] b\n- [33.333%] c", "partial", [0, 1, 2], 1),
        ("Q\n- [70%] a\n- [30%] b\n- [-50%] c", "partial", [0, 2], "1/5"),
        ("Q\n- a -> 1\n- b -> 2\n- c -> 1\n- -> 3", "matching", [0, 1, 0], 1),
        ("Q\n- a -> 1\n- b -> 2\n- c -> 1\n- -> 3", "matching", [0, 1, 2], 0),
        ("Q\n- a -> 1\n- b -> 2\n- c -> 1\n- -> 3", "matching partial", [0, 1, None], "2/3"),
        ("Q\n1. a\n2. b\n3. c", "ordering", [0, 1, 2], 1),
        ("Q\n1. a\n2. b\n3. c", "ordering partial", [0, 2, 1], "1/3"),
        ("Q\n1. a\n2. b\n3. c", "ordering partial", [0, 0, 0], 0),
    ],
)
def test_scores(text, settings, response, expected):
    assert score(text, settings, response) == Fraction(expected)


@pytest.mark.parametrize(
    ("settings", "old", "new", "changed"),
    [
        ("", "Q\n- [x] a\n- [ ] b", "Reworded\n- [ ] b\n- [ ] c\n- [x] a\n\nWhy.", False),
        ("", "Q\n- [x] The cleint\n- [ ] b", "Q\n- [x] The client\n- [ ] b", False),
        ("", "Q\n- [x] a\n- [ ] b", "Q\n- [ ] a\n- [x] b", True),
        ("", "Q\n- [x] 3.14158\n- [ ] b", "Q\n- [x] 3.14159\n- [ ] b", True),
        ("", "Q\n- [x] It is safe\n- [ ] b", "Q\n- [x] It is not safe\n- [ ] b", True),
        ("", "[[Host]]", "[[host]]", False),
        ("match-case", "[[Host]]", "[[host]]", True),
        ('separator="|"', "[[a]]", "[[a|b]]", True),
        ("number", "[[1 ± 1]]", "[[1 ± 2]]", True),
        ("matching", "Q\n- a -> 1\n- b -> 2", "Q\n- b -> 2\n- a -> 1", False),
        ("matching", "Q\n- a -> 1\n- b -> 2", "Q\n- a -> 2\n- b -> 1", True),
        ("ordering", "Q\n1. a\n2. b", "Q\n1. b\n2. a", True),
    ],
)
def test_key_changed(settings, old, new, changed):
    assert key_changed(read(old, settings), read(new, settings)) == changed


def test_other_points_change_the_key():
    assert key_changed(read("[[a]]"), read("[[a]]", "points=2"))


WORDS = ["alpha", "bravo", "`charlie`", "delta echo", "foxtrot", "golf"]


@st.composite
def questions(draw, kind=None, words=None):
    """Questions with the same `kind` and `words` differ only in their order and their key."""
    kind = kind or draw(st.sampled_from(sorted(KINDS)))
    words = draw(st.permutations(words or WORDS[: draw(st.integers(2, 6))]))
    numbers = [draw(st.integers(0, len(words) - 1)) for _ in words]
    pairs = list(zip(words, numbers, strict=True))
    lines = {
        "choice": [f"- [{'x' if n == numbers[0] else ' '}] {word}" for word, n in pairs],
        "text": [f"[[{word}]]" for word in words],
        "number": [f"[[{n} ± 0.5]]" for n in numbers],
        "matching": [f"- {w} -> {n}" for w, n in pairs] + [f"- -> {n}" for n in range(len(words))],
        "ordering": [f"1. {word}" for word in words],
    }[kind]
    settings = [kind] if kind not in ("choice", "text") else []
    settings += draw(st.sampled_from([[], ["partial"], ["partial", "points=2.5"]]))
    return read("\n".join(["Which?", "", *lines]), " ".join(settings))


form_values = st.lists(st.sampled_from([*"012345", "", "alpha", "-1", "²", "0,5"]), max_size=7)


def dealt(question, data):
    return data.draw(st.permutations(range(len(question.choices))))


@given(questions(), form_values, st.data())
def test_any_form_scores_from_nothing_to_all_and_shows_again_as_it_was(question, values, data):
    kind, order = kind_of(question), dealt(question, data)

    response = kind.read(values, order)

    assert 0 <= kind.score(response) <= 1
    assert question.partial or kind.score(response) in (0, 1)
    assert kind.read(kind.values(response, order), order) == response
    strict, lenient = (kind_of(replace(question, partial=on)) for on in (False, True))
    assert (strict.score(response) == 1) == (lenient.score(response) == 1)


@given(questions(), st.integers(), st.data())
def test_the_key_earns_all_in_any_order_and_a_mistake_does_not(question, seed, data):
    kind, order = kind_of(question), dealt(question, data)

    assert kind.score(kind.read(kind.values(kind.key, order), order)) == 1
    assert kind.is_complete(kind.key)
    assert kind.score(kind.mistake(Random(seed))) < 1
    assert (kind.score([]), kind.is_complete([])) == (0, False)
    assert not key_changed(question, question)


@given(st.sampled_from(sorted(KINDS)), st.data())
def test_a_corrected_question_takes_what_the_new_one_does_in_the_old_words(name, data):
    old, new = (data.draw(questions(name, WORDS[:4])) for _ in range(2))

    try:
        corrected = kind_of(kind_of(old).corrected(new, []))
    except Unmappable:
        assert len(old.key) == 1 < len(new.key)
        return

    assert sorted(corrected.key_in_words) == sorted(kind_of(new).key_in_words)
    assert [each.html for each in corrected.question.choices] == [c.html for c in old.choices]
    assert corrected.question.points == new.points
    assert not key_changed(corrected.question, new)


@given(questions(), form_values, st.data())
def test_any_complete_response_can_become_the_key(question, values, data):
    kind = kind_of(question)
    response = kind.read(values, dealt(question, data))
    response = response if kind.is_complete(response) else kind.key

    assert kind_of(kind.with_key(response)).score(response) == 1


@given(questions())
def test_a_written_question_reads_back_the_same(question):
    assert parse_lesson(write_question(question)).questions == [question]


def test_an_accepted_answer_is_never_read_as_a_range():
    kind = kind_of(read("[[7]]", "number"))

    assert [kind.parts_giving(Pick(0, "1 to 9"), [text]) for text in ("1 to 9", "5")] == [[0], []]
