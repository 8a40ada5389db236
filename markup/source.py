"""A lesson's text, as it is stored, compared and parsed."""

import re

from markdown_it.rules_block import StateBlock

# No database stores the first two kinds, and the last stands in for a question's blanks.
UNSTORABLE = re.compile("[\0\ud800-\udfff\ufdd0-\ufdef]")


class Unreadable(Exception):
    """A fault on one line, for which nothing of the whole text can be used."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line
        self.message = message


def normalise(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return UNSTORABLE.sub("\ufffd", text)


def line_at(state: StateBlock, number: int) -> str:
    """A line as the block rules see it: without its indentation or the marks of quotations."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def decode(data: bytes) -> str:
    try:
        return normalise(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, "This file is not UTF-8 text. Save it as UTF-8.") from None
