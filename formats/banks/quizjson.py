"""quiz.json: a list of questions, alone or under "questions", whose keys are numbers."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

from formats.banks.bank import Contents, Entry, Note
from formats.banks.questions import choice_question, unsupported
from formats.to_markdown import from_plain
from markup.document import Choice, Question
from markup.quiz import QuestionError
from markup.source import Unreadable, normalise

STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\n]')
LINE = object()
# With this many questions, it is odd if no right option is the first.
MANY = 10
SAY_WHICH = 'Say which it is, as in {"countFrom": 1, "questions": […]}.'


def recognise(text: str) -> bool:
    return '"options"' in text.lower() and '"correct"' in text.lower()


def read(text: str) -> Contents:
    data = _load(text)
    title, minutes, first = "", None, None
    if isinstance(data, dict):
        first = data.get("countfrom")
        if first not in (None, 0, 1):
            raise Unreadable(data[LINE], '"countFrom" must be 0 or 1.')
        title, minutes, data = data.get("title", ""), _minutes(data), data.get("questions")
    if not isinstance(data, list):
        raise Unreadable(1, 'Expected a list of questions, alone or under "questions".')
    items = [item if isinstance(item, dict) else {LINE: 1} for item in data]
    notes = _check_counts_from_zero(items) if first is None else []
    entries = [Entry(item[LINE], partial(_question, item, first or 0)) for item in items]
    return Contents(title if isinstance(title, str) else "", entries, minutes, notes)


def _minutes(exam: dict[Any, Any]) -> int | None:
    minutes = re.fullmatch(r"([0-9]{1,4})(?:\.0+)?", str(exam.get("timelimitminutes") or 0))
    if not minutes:
        raise Unreadable(exam[LINE], '"timeLimitMinutes" must be a whole number of minutes.')
    return int(minutes[1]) or None


def _load(text: str) -> Any:
    """Objects have lower-case keys, and the line of their opening brace under LINE."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"This is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise Unreadable(1, "This JSON is nested too deeply or has too long a number.") from None
    line, opened, closed = 1, [], []
    for mark in STRING_OR_BRACE.findall(text):
        if mark == "\n":
            line += 1
        elif mark == "{":
            opened.append(line)
        elif mark == "}":
            closed.append(opened.pop())
    lines = iter(closed)  # the decoder finishes objects in the order that they close
    return json.loads(
        text,
        parse_float=str,
        object_hook=lambda item: {k.lower(): v for k, v in item.items()} | {LINE: next(lines)},
    )


def _key(item: dict[Any, Any]) -> list[Any]:
    """The indexes under "correct". "1" and 1.0 count, unless an option reads just so."""
    correct, options = item.get("correct"), item.get("options")
    texts = set(map(str, options)) if isinstance(options, list) else set()
    return [
        int(float(value))
        if isinstance(value, str) and value not in texts and re.fullmatch(r"\d\d?(\.0+)?", value)
        else value
        for value in (correct if isinstance(correct, list) else [correct])
    ]


def _check_counts_from_zero(items: list[dict[Any, Any]]) -> list[Note]:
    """In a file that counts from one, every key that is in range would be wrong.

    A sign of that refuses the file. Many a short one that counts from 0 has no sign either way.
    """
    listed = [item for item in items if isinstance(item.get("options"), list) and item["options"]]
    for item in listed:
        if (count := len(item["options"])) in _key(item) or str(count) in _key(item):
            raise _in_doubt(item, f'"correct" is {count} here, of {count} options')
    keyed = [item for item in listed if _option(item, 0) and _option(item, 1)]
    if not keyed or any(0 in _key(item) for item in listed):
        return []
    # One explanation can mislead, so it takes two for each that says otherwise.
    from_zero = [item for item in keyed if _explained(item, 0) > _explained(item, 1)]
    from_one = [item for item in keyed if _explained(item, 1) > _explained(item, 0)]
    if from_one and len(from_one) >= 2 * len(from_zero):
        raise _in_doubt(from_one[0], "This explanation names the option before the right one")
    if from_zero and len(from_zero) >= 2 * len(from_one):
        return []
    if len(keyed) >= MANY:
        raise _in_doubt(keyed[0], f'No "correct" is 0 in {len(keyed)} questions')
    taken, other = (" ".join(_option(keyed[0], first).split())[:40] for first in (0, 1))
    doubt = "This file is ambiguous: it may count from 0 or from 1."
    reading = f"It is read from 0, so the right option here is “{taken}”, not “{other}”."
    guess = f"from 0, so that its first answer is “{taken}”, not “{other}”"
    # Questions with a "stage" are in the dialect of courses that are known to count from 0.
    is_known = all("stage" in item for item in listed)
    return [Note(keyed[0][LINE], f"{doubt} {reading} {SAY_WHICH}", "" if is_known else guess)]


def _in_doubt(item: dict[Any, Any], sign: str) -> Unreadable:
    return Unreadable(item[LINE], f"{sign}, so this file may count from 1, not 0. {SAY_WHICH}")


def _option(item: dict[Any, Any], first: int) -> str:
    """The text of the right options, counting from `first`."""
    key = _key(item)
    rights = [str(text) for number, text in enumerate(item["options"], first) if number in key]
    return normalise(" ".join(rights))


def _explained(item: dict[Any, Any], first: int) -> float:
    """Of the words that are right only when counting from `first`, the share in the explanation."""
    own = _words(_option(item, first)) - _words(_option(item, 1 - first))
    return len(own & _words(str(item.get("explanation") or ""))) / max(len(own), 1)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _question(item: dict[Any, Any], first: int) -> Question:
    kind = item.get("type", "single")
    prompt, options = item.get("question", item.get("prompt")), item.get("options")
    if not isinstance(options, list):
        raise unsupported(str(kind)) if "type" in item else QuestionError('It has no "options".')
    if re.search("order|match|rank|sort|sequence", str(kind), re.I):
        raise unsupported(str(kind))
    key, last = _key(item), first + len(options) - 1
    if not all(type(index) is int and first <= index <= last for index in key):
        raise QuestionError(f'"correct" must be the number of an option, {first} to {last}.')
    if item.get("type") == "single" and len(set(key)) > 1:
        raise QuestionError('Its type is "single", but "correct" names several options.')
    right = {index - first for index in key}
    choices = (Choice(_text(text, item=True), n in right) for n, text in enumerate(options))
    question = choice_question(_text(prompt), choices, _text(item.get("explanation")))
    domain = "" if isinstance(item.get("domain"), dict | list) else str(item.get("domain") or "")
    return replace(question, section=" ".join(normalise(domain).split()))


def _text(value: Any, item: bool = False) -> str:
    if isinstance(value, dict | list):
        raise QuestionError("Its question, options and explanation must each be text.")
    return "" if value is None else from_plain(str(value), item)
