"""Reading a value that is written out in JavaScript. Nothing is run."""

import json
import re
from itertools import accumulate
from typing import Any

from formats.tools.scanning import STRING
from markup.limits import MAX_NESTING

TOKEN = re.compile(rf"//.*|/\*(?s:.*?)(?:\*/|\Z)|({STRING}|[\w$.-]++|\S)")
STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)


def read_literal(source: str) -> Any:
    """The list, object or string that `source` starts with, or None if code would compute it."""
    tokens = [token for token in TOKEN.findall(source) if token]
    pieces: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token[0] in "\"'`" and len(token) > 1:
            quoted = json.dumps(ESCAPE.sub(_unescape, token[1:-1]))
            if len(pieces) > 1 and pieces[-1] == "+":
                pieces[-2:] = [pieces[-2][:-1] + quoted[1:]]
            else:
                pieces.append(quoted)
        elif following == ":":
            pieces.append(json.dumps(token))
        elif token != "," or following not in ("]", "}"):
            pieces.append(token)
    if max(accumulate(STEPS.get(piece, 0) for piece in pieces), default=0) > MAX_NESTING:
        return None
    try:
        return json.JSONDecoder().raw_decode(" ".join(pieces))[0]
    except ValueError:
        return None


def _unescape(found: re.Match[str]) -> str:
    if len(found[1]) > 1:
        return chr(int(found[1][1:], 16))
    return {"n": "\n", "t": "\t", "\n": ""}.get(found[1], found[1])
