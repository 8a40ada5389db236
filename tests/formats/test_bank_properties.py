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
from markup.limits import Refusal
from tests.formats.test_banks import FILES

SEEDED = settings(max_examples=60, derandomize=True, deadline=None)
TRICKY = [*"*_[]<>&$~#=|\\{}:;,\"'!-+ é字", "<quiz>", "</quiz>", "- [x] ", "[[k]]", "---", "1. "]
TRICKY += ["&amp;", "<b>", "__init__", "a@b.co", "www.a.co/", "http://a.co/", "!!! a", "a"]
TEXT = st.lists(st.sampled_from(TRICKY), min_size=1, max_size=6).map(
    lambda parts: " ".join("".join(parts).split()) or "a"
)


def as_json(prompt, options, key):
    return json.dumps([{"question": prompt, "options": options, "correct": key}])


def as_gift(prompt, options, key):
    def safe(text):
        return re.sub(r"([\\~=#{}:])", r"\\\1", text)

    answers = (f"{'=' if n == key else '~'}{safe(text)}" for n, text in enumerate(options))
    return f"{safe(prompt)} {{{' '.join(answers)}}}"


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


@pytest.mark.parametrize("name", FILES)
@SEEDED
@given(st.integers(0, 400), st.integers(0, 12), TEXT | st.text(max_size=4))
def test_a_damaged_file_is_read_or_refused(name, place, length, junk):
    place %= len(FILES[name])
    data = (FILES[name][:place] + junk + FILES[name][place + length :]).encode()
    is_bank(name, data)

    with suppress(Refusal):
        bank = read_bank(name, data)
        document = parse_lesson(bank.markdown())
        assert document.errors == []
        assert [q.key for q in document.questions] == [q.key for q in bank.questions]
