"""The settings in a question's opening tag, as in <quiz matching points=2 partial>."""

import re
from difflib import get_close_matches
from typing import Any

from markup.document import Question
from markup.quiz import QuestionError

SETTING = re.compile(r"""\s*([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?\s*""")
# Choices and blanks are known by their look. These kinds have to be named.
NAMED_KINDS = ("number", "matching", "ordering")
SWITCHES = {
    "partial": "partial",
    "match-case": "match_case",
    "literal": "literal",
    "keep-order": "keep_order",
}
NAMES = [*NAMED_KINDS, *SWITCHES, "points", "separator"]


def read_settings(text: str) -> dict[str, Any]:
    """Return the fields of a `Question` that the tag sets."""
    if rest := SETTING.sub("", text).strip():
        raise QuestionError(f'The <quiz> tag has a stray {rest[:20]}. Put a value in "quotes".')
    fields: dict[str, Any] = {}
    for name, *spellings in SETTING.findall(text):
        field, value = _read_setting(name.lower().replace("_", "-"), "".join(spellings))
        if field in fields:
            raise QuestionError(f"`{name}` repeats an earlier setting of this <quiz>. Remove one.")
        fields[field] = value
    return fields


def _read_setting(name: str, value: str) -> tuple[str, object]:
    if name not in NAMES:
        near = get_close_matches(name, NAMES, 1)
        advice = f"Did you mean `{near[0]}`?" if near else f"It takes: {', '.join(NAMES)}."
        raise QuestionError(f"A <quiz> has no setting `{name[:40]}`. {advice}")
    if name == "points":
        return "points", _read_points(value)
    if name == "separator":
        if not value.strip():
            raise QuestionError('Say what stands between a blank\'s answers: separator="|".')
        return "separator", value
    if value:
        raise QuestionError(f"`{name}` takes no value. Write <quiz {name}>.")
    return ("kind", name) if name in NAMED_KINDS else (SWITCHES[name], True)


def _read_points(value: str) -> float:
    if not re.fullmatch(r"[0-9]{1,3}([.,][0-9]{1,2})?", value) or not value.strip("0.,"):
        raise QuestionError("`points` must be a number from 0.01 to 999, such as points=2.")
    return float(value.replace(",", "."))


def write_tag(question: Question) -> str:
    words = ["quiz"]
    if question.kind in NAMED_KINDS:
        words.append(question.kind)
    if question.points != 1:
        words.append(f"points={question.points:g}")
    words += [name for name, field in SWITCHES.items() if getattr(question, field)]
    if question.separator:
        words.append(f'separator="{question.separator}"')
    return f"<{' '.join(words)}>"
