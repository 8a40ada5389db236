"""The text between <quiz> and </quiz>, read as a question. Each kind has one function here."""

import re
from dataclasses import dataclass, field, replace

from markup.document import Choice, Question, Stem
from markup.quiz import QuestionError
from markup.quiz.blanks import read_blanks
from markup.quiz.items import Item, Lines, read_items
from markup.quiz.tag_settings import read_settings

CHOICE = re.compile(r"[-*] \[(?P<mark>.?)\](?:[ \t]+(?P<text>.*))?")
WEIGHT = r"-?[0-9]{1,3}(?:\.[0-9]{1,7})?%"
WEIGHTED_CHOICE = re.compile(rf"[-*] \[(?P<mark>.?|{WEIGHT})\](?:[ \t]+(?P<text>.*))?")
NEAR_CHOICE = re.compile(r"\s*+(?:(?:[-*+–•]|\d+[.)])\s*+\[\s*+[xX]?\s*+\]|\[[xX]\])(?![(\[:]).*")
BULLET = re.compile(r"(?P<mark>[-*]) +(?P<text>.*)")
STEP = re.compile(r"(?P<mark>[0-9]{1,2})[.)] +(?P<text>.*)")
RULE = re.compile(r"\s*---\s*")
# Code is passed over, so that `a -> b` can stand on either side.
ARROW = re.compile(r"(`+).*?(?<!`)\1(?!`)|(?P<arrow>(?<!\S)(?:->|→)(?!\S))", re.S)
WRAPPED = "This line is read as the explanation. If it belongs to the choice above, indent it."


@dataclass
class Reading:
    """A question without its HTML, and on which line after the <quiz> tag each text starts."""

    question: Question
    explanation_line: int
    choice_lines: list[int] = field(default_factory=list)
    stem_lines: list[int] = field(default_factory=list)
    prompt_line: int = 0
    warnings: list[tuple[int, str]] = field(default_factory=list)


def read_question(text: str, settings: str = "") -> Reading:
    """`settings` is what stands in the opening tag after its name."""
    lines, fields = Lines(text), read_settings(settings)
    boxes = lines.matching(WEIGHTED_CHOICE if fields.get("partial") else CHOICE)
    boxes += lines.matching(NEAR_CHOICE)
    question = Question("", **{"kind": "choice" if boxes else "text", **fields})
    if boxes and question.kind != "choice":
        raise QuestionError(f"With `{question.kind}`, a question has no boxes to tick.", boxes[0])
    reading = READERS[question.kind](lines, question)
    question = reading.question
    if not question.prompt:
        raise QuestionError("This question has no text. Write it above the choices.")
    if not question.blanks and (question.separator or question.match_case or question.literal):
        raise QuestionError("`separator`, `match-case` and `literal` are for [[blanks]].")
    reading.prompt_line = lines.first_text(0)
    return reading


def _around(lines: Lines, question: Question, items: list[Item], end: int) -> Reading:
    """The question whose prompt stands above these items, and its explanation below."""
    question = replace(question, prompt=lines.text(0, items[0].line), explanation=lines.text(end))
    return Reading(question, lines.first_text(end), [item.line for item in items])


def _read_choice_question(lines: Lines, question: Question) -> Reading:
    pattern = WEIGHTED_CHOICE if question.partial else CHOICE
    boxes = lines.matching(pattern)
    if near := set(lines.matching(NEAR_CHOICE)) - set(boxes):
        message = 'Write a choice as "- [ ] text" or "- [x] text", not indented.'
        raise QuestionError(message, min(near))
    items, end = read_items(lines, boxes, pattern)
    choices = [_read_choice(item) for item in items]
    if not any(choice.right for choice in choices):  # then the percentages say which to tick
        choices = [replace(choice, right=(choice.credit or 0) > 0) for choice in choices]
    if not any(choice.right for choice in choices):
        raise QuestionError("No choice is marked right. Mark one with [x].")
    _check_weights(choices)
    reading = _around(lines, replace(question, choices=tuple(choices)), items, end)
    directly_under = reading.explanation_line == end and not items[-1].feedback
    if directly_under and reading.question.explanation[:1].islower():
        reading.warnings.append((end, WRAPPED))
    for weighted in sorted(set(lines.matching(WEIGHTED_CHOICE)) - set(boxes)):
        reading.warnings.append((weighted, "This is a choice only in <quiz partial>."))
    return reading


def _check_weights(choices: list[Choice]) -> None:
    weights = [choice.credit for choice in choices if choice.right and choice.credit is not None]
    if weights and not 99 <= sum(weights) <= 101:
        total = f"The percentages of the right choices add up to {sum(weights):g}%."
        raise QuestionError(f"{total} Make them 100%, or mark the one best choice with [x].")
    ticked = [choice for choice in choices if choice.right and choice.credit is None]
    if len(ticked) > 1 and any((choice.credit or 0) > 0 for choice in choices):
        raise QuestionError("Give every right choice a percentage, or only one of them [x].")


def _read_choice(item: Item) -> Choice:
    credit = float(item.mark[:-1]) if re.fullmatch(WEIGHT, item.mark) else None
    if credit is None and item.mark not in ("x", "X", " ", ""):
        message = f"[{item.mark}] is no box. Use [x] for right and [ ] for wrong."
        raise QuestionError(message, item.line)
    if credit is not None and abs(credit) > 100:
        raise QuestionError("A choice's percentage is from -100% to 100%.", item.line)
    if not item.text:
        raise QuestionError("This choice has no text.", item.line)
    feedback = "\n".join(item.feedback).strip("\n").rstrip()
    return Choice(item.text, item.mark in ("x", "X"), feedback, credit=credit)


def _read_blank_question(lines: Lines, question: Question) -> Reading:
    rule = next(iter(lines.matching(RULE)), len(lines.all))
    question = replace(question, prompt=lines.text(0, rule), explanation=lines.text(rule + 1))
    question = replace(question, blanks=read_blanks(question))
    reading = Reading(question, lines.first_text(rule + 1))
    if question.kind == "text" and not question.literal:
        texts = [accepted.text for blank in question.blanks for accepted in blank]
        if any(re.search(r"\d ?(?:±|\+/?-) ?\d", text) for text in texts):
            reading.warnings.append((0, "This key is text. For a tolerance, write <quiz number>."))
    return reading


def _read_list(
    lines: Lines, question: Question, pattern: re.Pattern[str], example: str
) -> tuple[list[Item], Reading]:
    """Read a list of two or more items. A rule may set the explanation apart from it."""
    starts = lines.matching(pattern)
    rule = next((n for n in lines.matching(RULE) if starts and n > starts[0]), None)
    starts = lines.matching(pattern, rule)
    if len(starts) < 2:
        raise QuestionError(f'This question needs two or more lines such as "{example}".')
    items, end = read_items(lines, starts, pattern)
    if with_feedback := next((item for item in items if item.feedback), None):
        message = "Only choices have feedback. Put this in the explanation, after an empty line."
        raise QuestionError(message, with_feedback.line + 1)
    if rule == lines.first_text(end):
        end = rule + 1
    elif end < len(lines.all) and lines.all[end].strip():
        message = "Indent this line if it belongs to the item above, or else leave an empty line."
        raise QuestionError(message, end)
    return items, _around(lines, question, items, end)


def _read_ordering_question(lines: Lines, question: Question) -> Reading:
    items, reading = _read_list(lines, question, STEP, "1. First")
    numbers = [int(item.mark) for item in items]
    if len(set(numbers)) > 1 and numbers != list(range(1, len(items) + 1)):
        raise QuestionError("Write the items in their right order, as 1, 2, 3.", items[0].line)
    choices = tuple(Choice(item.text, place=place) for place, item in enumerate(items))
    reading.question = replace(reading.question, choices=choices)
    return reading


def _read_matching_question(lines: Lines, question: Question) -> Reading:
    items, reading = _read_list(lines, question, BULLET, "- Force -> newton")
    partners: dict[str, int] = {}  # each with its first line, since several stems may share one
    stems = []
    for item in items:
        stem, partner = _cut_at_arrow(item)
        partners.setdefault(partner, item.line)
        if stem:
            stems.append(Stem(stem, list(partners).index(partner)))
            reading.stem_lines.append(item.line)
    if not stems or len(partners) < 2:
        raise QuestionError("This question needs a pair, and two or more things to match it with.")
    choices = tuple(map(Choice, partners))
    reading.question = replace(reading.question, choices=choices, stems=tuple(stems))
    reading.choice_lines = list(partners.values())
    return reading


def _cut_at_arrow(item: Item) -> tuple[str, str]:
    arrows = [match for match in ARROW.finditer(item.text) if match["arrow"]]
    if len(arrows) != 1 or not item.text[arrows[0].end() :].strip():
        message = 'Write a pair as "- Force -> newton", and any other arrow in `backticks`.'
        raise QuestionError(message, item.line)
    return item.text[: arrows[0].start()].strip(), item.text[arrows[0].end() :].strip()


READERS = {
    "choice": _read_choice_question,
    "text": _read_blank_question,
    "number": _read_blank_question,
    "matching": _read_matching_question,
    "ordering": _read_ordering_question,
}
