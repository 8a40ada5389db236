"""quiz.json: a list of questions, alone or under "questions", whose keys are numbers."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

from formats.banks.bank import Contents, Entry
from formats.banks.questions import choice_question, unsupported
from formats.to_markdown import from_plain
from markup.document import Choice, Question
from markup.limits import Refusal
from markup.quiz import QuestionError
from markup.source import normalise

STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\n]')
LINE = object()
# With this many questions, it is odd if no right option is the first.
MANY = 10


def recognise(text: str) -> bool:
    return '"options"' in text.lower() and '"correct"' in text.lower()


def read(text: str) -> Contents:
    data = _load(text)
    title, minutes, first = "", None, None
    if isinstance(data, dict):
        first = data.get("countfrom")
        if first not in (None, 0, 1):
            raise Refusal(data[LINE], '"countFrom" must be 0 or 1.')
        title, minutes, data = data.get("title", ""), _minutes(data), data.get("questions")
    if not isinstance(data, list):
        raise Refusal(1, 'Expected a list of questions, or an object with one under "questions".')
    items = [item if isinstance(item, dict) else {LINE: 1} for item in data]
    if first is None:
        _check_counts_from_zero(items)
    entries = [Entry(item[LINE], partial(_question, item, first or 0)) for item in items]
    return Contents(title if isinstance(title, str) else "", entries, minutes)


def _minutes(exam: dict[Any, Any]) -> int | None:
    minutes = re.fullmatch(r"([0-9]{1,4})(?:\.0+)?", str(exam.get("timelimitminutes") or 0))
    if not minutes:
        raise Refusal(exam[LINE], '"timeLimitMinutes" must be a whole number of minutes.')
    return int(minutes[1]) or None


def _load(text: str) -> Any:
    """Objects have lower-case keys, and the line of their opening brace under LINE."""
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise Refusal(error.lineno, f"This is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise Refusal(1, "This JSON is nested too deeply or has too long a number.") from None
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


def _check_counts_from_zero(items: list[dict[Any, Any]]) -> None:
    """In a file that counts from one, every key that is in range would be wrong."""
    listed = [item for item in items if isinstance(item.get("options"), list) and item["options"]]
    for item in listed:
        if (count := len(item["options"])) in _key(item) or str(count) in _key(item):
            raise _in_doubt(item, f'"correct" is {count} here, of {count} options')
    if any(0 in _key(item) for item in listed):
        return
    if len(listed) >= MANY:
        raise _in_doubt(listed[0], f'No "correct" is 0 in {len(listed)} questions')
    from_one = [item for item in listed if _explains(item, 1) and not _explains(item, 0)]
    from_zero = [item for item in listed if _explains(item, 0) and not _explains(item, 1)]
    if len(from_one) > len(from_zero):
        raise _in_doubt(from_one[0], "This explanation names the option before the right one")


def _in_doubt(item: dict[Any, Any], sign: str) -> Refusal:
    advice = 'Say which it is, as in {"countFrom": 1, "questions": […]}.'
    return Refusal(item[LINE], f"{sign}, so this file may count from 1, not 0. {advice}")


def _explains(item: dict[Any, Any], first: int) -> bool:
    """Whether the explanation names each right option, counting from `first`."""
    key, explanation = _key(item), _words(item.get("explanation") or "")
    rights = [_words(text) for n, text in enumerate(item["options"], first) if n in key]
    return bool(rights) and all(right.strip() and right in explanation for right in rights)


def _words(value: Any) -> str:
    return " ".join(["", *re.findall(r"\w+", str(value).casefold()), ""])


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
