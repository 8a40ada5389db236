from pathlib import Path

import pytest

from formats.banks import read_bank
from markup import limits
from markup.lessons import parse_lesson

DOCS = Path(__file__).parents[2] / "docs"


def examples(name):
    return parse_lesson((DOCS / name).read_text(encoding="utf-8")).code


def test_every_lesson_example_renders_without_a_problem():
    documents = [parse_lesson(example.text) for example in examples("format.md")]

    assert [document.problems for document in documents] == [[]] * len(documents)
    assert [len(document.questions) for document in documents] == [1] * 6 + [2] * 3 + [0] * 6


@pytest.mark.parametrize(
    ("suffix", "count"), [("csv", 4), ("json", 1), ("gift", 6), ("aiken", 1), ("xml", 1)]
)
def test_every_bank_example_comes_in_whole(suffix, count):
    (text,) = (code.text for code in examples("question-banks.md") if code.info == suffix)
    bank = read_bank(f"tools.{suffix}", text.encode())

    assert (len(bank.questions), bank.skipped) == (count, [])
    assert [choice.text for choice in bank.questions[0].choices if choice.right] == ["The client"]


def test_the_stated_limits_are_the_real_ones():
    table = (DOCS / "format.md").read_text(encoding="utf-8").partition("## Limits")[2]

    for stated in [
        f"{limits.MAX_LESSON_BYTES // 1000} KB",
        f"{limits.MAX_STEPS:,} pieces",
        f"{limits.MAX_CHOICES} choices or {limits.MAX_BLANKS} blanks",
        f"A diagram | {limits.MAX_DIAGRAM:,}",
        f"A formula | {limits.MAX_FORMULA:,}",
    ]:
        assert stated in table
