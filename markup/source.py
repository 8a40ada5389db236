"""A lesson's text, as it is stored and compared."""

import re

from markup.limits import Refusal

# No database stores the first two kinds, and the last stands in for a question's blanks.
UNSTORABLE = re.compile("[\0\ud800-\udfff\ufdd0-\ufdef]")


def normalise(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return UNSTORABLE.sub("\ufffd", text)


def decode(data: bytes) -> str:
    try:
        return normalise(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(line, "This file is not UTF-8 text. Save it as UTF-8.") from None
