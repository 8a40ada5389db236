"""Any question written in a bank's format reads back as itself, and no file gives a traceback."""

import csv
import io
import json
import re
from contextlib import suppress
from html import escape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from formats.banks import is_bank, read_bank
from markup.lessons import parse_lesson
from markup.source import Unreadable
from quizzes.kinds import kind_of
from tests.formats.test_banks import FILES
from tests.formats.test_moodle_banks import EVERY_KIND

SAMPLES = FILES | EVERY_KIND
SEEDED = settings(max_examples=60, derandomize=True, deadline=None)
TRICKY = [*"*_[]<>&$~#=|\\{}:;,\"'!-+ é字", "<quiz>", "</quiz>", "- [x] ", "[[k]]", "---", "1. "]
TRICKY += ["&amp;", "<b>", "__init__", "a@b.co", "www.a.co/", "http://a.co/", "!!! a", "a"]
TEXT = st.lists(st.sampled_from(TRICKY), min_size=1, max_size=6).map(
    lambda parts: " ".join("".join(parts).split()) or "a"
)


WEIGHTS = st.sampled_from([100, 75, 50, 33.33333, 0])


def as_json(prompt, options, key):
    return json.dumps([{"question": prompt, "options": options, "correct": key}])


def as_gift(prompt, options, key):
    def safe(text):
        return re.sub(r"([\\~=#{}:])", r"\\\1", text)

    answers = (f"{'=' if n == key else '~'}{safe(text)}" for n, text in enumerate(options))
    return f"[plain]{safe(prompt)} {{{' '.join(answers)}}}"


def as_aiken(prompt, options, key):
    lines = [f"{letter}. {text}" for letter, text in zip("ABCD", options, strict=False)]
    return "\n".join([prompt, *lines, f"ANSWER: {'ABCD'[key]}"])


def as_csv(prompt, options, key):
    file = io.StringIO()
    rows = [["answer", "question", *"abcd"], [f"({'ABCD'[key]})", prompt, *options]]
    csv.writer(file, delimiter=";").writerows(rows)
    return file.getvalue()


def as_xml(prompt, options, key):
    answers = "".join(
        f'<answer fraction="{100 * (n == key)}"><text>{escape(escape(text))}</text></answer>'
        for n, text in enumerate(options)
    )
    question = f"<questiontext><text>{escape(escape(prompt))}</text></questiontext>{answers}"
    return f'<quiz><question type="multichoice">{question}</question></quiz>'


def shown(html):
    return BeautifulSoup(f"<div>{html}</div>", "html.parser").text


@pytest.mark.parametrize("write", [as_json, as_gift, as_aiken, as_csv, as_xml])
@SEEDED
@given(TEXT, st.lists(TEXT, min_size=2, max_size=4, unique=True), st.integers(0, 3))
def test_a_learner_sees_the_text_and_key_that_were_written(write, prompt, options, key):
    key %= len(options)
    name = write.__name__.replace("_", ".")
    markdown = read_bank(name, write(prompt, options, key).encode()).markdown()
    (question,) = parse_lesson(markdown).questions

    assert shown(question.prompt_html) == prompt
    assert [shown(choice.html) for choice in question.choices] == options
    assert question.key == {key}
    assert read_bank("again.md", markdown.encode()).markdown() == markdown


def published(text):
    bank = read_bank("a.gift", text.encode())
    assert bank.skipped == []
    (question,) = parse_lesson(bank.markdown()).questions
    return kind_of(question), bank.notes


@SEEDED
@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 3), WEIGHTS), max_size=4))
def test_a_number_earns_what_its_first_fitting_answer_gives_or_a_note_says_so(answers):
    answers = [*answers, (9, 1, 100)]
    written = (f"=%{weight}%{value}:{margin}" for value, margin, weight in answers)
    kind, notes = published(f"Q {{#{' '.join(written)}}}")

    for typed in (half / 2 for half in range(-20, 24)):
        fitting = [weight for value, margin, weight in answers if abs(typed - value) <= margin]
        expected = max(fitting, default=0) if notes else next(iter(fitting), 0)
        assert 100 * kind.score([str(typed)]) == pytest.approx(expected)


@SEEDED
@given(
    st.lists(st.tuples(st.sampled_from(["a", "A", "b", "a|b", "1", "1.0"]), WEIGHTS), max_size=5)
)
def test_a_text_earns_what_its_first_fitting_answer_gives(answers):
    answers = [*answers, ("z", 100)]
    kind, _ = published(f"Q {{{' '.join(f'=%{weight}%{text}' for text, weight in answers)}}}")

    for typed in ["a", "B", "a|b", "1", "1.0", "z", "other"]:
        expected = next((weight for text, weight in answers if text.lower() == typed.lower()), 0)
        assert 100 * kind.score([typed]) == pytest.approx(expected)


@SEEDED
@given(
    st.sampled_from([[50, 50], [70, 30], [33.33333] * 3]),
    st.lists(st.sampled_from([0, -25, -100]), max_size=3),
    st.sets(st.integers(0, 5)),
)
def test_ticks_earn_the_sum_of_their_weights(rights, wrongs, ticks):
    weights = [*wrongs, *rights]
    ticks = sorted(tick for tick in ticks if tick < len(weights))
    kind, notes = published(f"Q {{{' '.join(f'~%{w}%c{n}' for n, w in enumerate(weights))}}}")

    expected = max(sum(weights[tick] for tick in ticks), 0)
    assert (100 * kind.score(ticks), notes) == (pytest.approx(expected, abs=0.001), [])


@pytest.mark.parametrize("name", SAMPLES)
@SEEDED
@given(st.integers(0, 1500), st.integers(0, 12), TEXT | st.text(max_size=4))
def test_a_damaged_file_is_read_or_refused(name, place, length, junk):
    place %= len(SAMPLES[name])
    data = (SAMPLES[name][:place] + junk + SAMPLES[name][place + length :]).encode()
    is_bank(name, data)

    with suppress(Unreadable):
        bank = read_bank(name, data)
        document = parse_lesson(bank.markdown())
        assert document.errors == []
        assert [q.key for q in document.questions] == [q.key for q in bank.questions]
