"""quiz.json: a list of questions, alone or under "questions", whose key counts from zero."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

from formats.banks.bank import Contents, choice_question, unsupported
from formats.banks.text import from_plain
from markup.document import Choice, Question
from markup.limits import Refusal
from markup.quiz import QuestionError
from markup.source import normalise

STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\n]')
LINE = object()


def recognise(text: str) -> bool:
    return '"options"' in text.lower() and '"correct"' in text.lower()


def read(text: str) -> Contents:
    data = _load(text)
    title, minutes = "", None
    if isinstance(data, dict):
        title, minutes, data = data.get("title", ""), _minutes(data), data.get("questions")
    if not isinstance(data, list):
        raise Refusal(1, 'Expected a list of questions, or an object with one under "questions".')
    items = [item if isinstance(item, dict) else {LINE: 1} for item in data]
    _check_counts_from_zero(items)
    entries = [(item[LINE], partial(_question, item)) for item in items]
    return Contents(title if isinstance(title, str) else "", list(entries), minutes)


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
        line += mark == "\n"
        if mark == "{":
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
    listed = [item for item in items if isinstance(item.get("options"), list)]
    past_end = [item for item in listed if len(item["options"]) in _key(item)]
    likely = len(past_end) > 1 or (past_end and len(listed) > 3)
    if likely and not any(0 in _key(item) for item in listed):
        message = '"correct" seems to count from 1 in this file. The first option is 0.'
        raise Refusal(past_end[0][LINE], message)


def _question(item: dict[Any, Any]) -> Question:
    kind = item.get("type", "single")
    prompt, options = item.get("question", item.get("prompt")), item.get("options")
    if not isinstance(options, list):
        raise unsupported(str(kind)) if "type" in item else QuestionError('It has no "options".')
    if re.search("order|match|rank|sort|sequence", str(kind), re.I):
        raise unsupported(str(kind))
    key = _key(item)
    if not all(type(index) is int and 0 <= index < len(options) for index in key):
        raise QuestionError(f'"correct" must be the number of an option, 0 to {len(options) - 1}.')
    if item.get("type") == "single" and len(set(key)) > 1:
        raise QuestionError('Its type is "single", but "correct" names several options.')
    right = set(key)
    choices = (Choice(_text(text, inline=True), n in right) for n, text in enumerate(options))
    question = choice_question(_text(prompt), choices, _text(item.get("explanation")))
    domain = "" if isinstance(item.get("domain"), dict | list) else str(item.get("domain") or "")
    return replace(question, section=" ".join(normalise(domain).split()))


def _text(value: Any, inline: bool = False) -> str:
    if isinstance(value, dict | list):
        raise QuestionError("Its question, options and explanation must each be text.")
    return "" if value is None else from_plain(str(value), inline)
