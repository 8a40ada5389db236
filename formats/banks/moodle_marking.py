"""How Moodle marks each kind of question, for GIFT and Moodle XML alike.

Each function gives a question that awards what Moodle would, and adds to `differences`
wherever it cannot.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fnmatch import fnmatchcase
from itertools import combinations
from typing import NamedTuple

from formats.banks import questions
from formats.to_markdown import escape_text
from markup.document import Accepted, Choice, Question
from markup.limits import MAX_CHOICES
from markup.quiz import QuestionError
from markup.quiz.numbers import is_plain_number, read_range

WILDCARD = re.compile(r"(?<!\\)\*")
# A comma is decimal, unless it could as well mark thousands.
NUMBER = re.compile(r"[-+]?(?=\.?\d)\d*(?:\.\d*|,(?!\d{3}$)\d+)?(?:e[-+]?\d{1,3})?", re.I | re.A)


class Answer(NamedTuple):
    text: str
    credit: float  # a percentage
    feedback: str = ""


def read_credit(text: str) -> float:
    credit = float(_number(text.replace(",", "."), "The weight of one of its answers"))
    if abs(credit) > 100.1:
        raise QuestionError("The weight of an answer must be from -100% to 100%.")
    return 100 if credit > 99.9 else round(credit, 7)


def multiple_choice(
    prompt: str, answers: Sequence[Answer], single: bool | None, differences: list[str]
) -> Question:
    """`single` says whether learners pick one choice, and is None if the file is silent."""
    credits = [answer.credit for answer in answers]
    if not any(credit > 0 for credit in credits):
        raise QuestionError("No choice is marked right.")
    if not single and credits.count(100) != 1:
        return questions.choice_question(prompt, _tick_several(answers, differences))
    if single is False:
        differences.append("Learners pick one choice. Moodle let them tick several.")
    return questions.choice_question(prompt, _pick_one(answers, differences))


def _pick_one(answers: Sequence[Answer], differences: list[str]) -> list[Choice]:
    best = next((n for n, answer in enumerate(answers) if answer.credit == 100), None)
    if best is None:
        raise QuestionError("Learners pick one choice, but none earns the full mark.")
    choices = [
        Choice(text, n == best, feedback, credit=credit if credit > 0 and n != best else None)
        for n, (text, credit, feedback) in enumerate(answers)
    ]
    if any(choice.credit == 100 for choice in choices):
        differences.append("Learners pick one choice, and as in Moodle several earn the full mark.")
    if any(answer.credit < 0 for answer in answers):
        differences.append("A wrong choice earns 0. In Moodle it took marks away.")
    return choices


def _tick_several(answers: Sequence[Answer], differences: list[str]) -> list[Choice]:
    """The weights of what is ticked are added, and the sum is kept from 0 to 100%."""
    choices = [Choice(text, credit > 0, note, credit=credit) for text, credit, note in answers]
    total = sum(answer.credit for answer in answers if answer.credit > 0)
    if not 99 <= total <= 101 or sum(choice.right for choice in choices) == 1:
        choices = [replace(choice, credit=None) for choice in choices]
        differences.append(
            "Its weights do not add up to 100%, so it is right or wrong as a whole: learners must "
            "tick just the choices that had any credit."
        )
    elif total < 99.9:
        differences.append(f"All its right choices earn 100%. In Moodle they earned {total:g}%.")
    return choices


def short_answer(
    prompt: str, answers: Sequence[Answer], differences: list[str], match_case: bool = False
) -> Question:
    """The first answer that fits gives the mark. In it * is any text, and \\* is a star."""
    _check_count(answers)
    accepted, left_out, seen = [], False, set()
    for answer in answers:
        if WILDCARD.search(answer.text):
            if answer.credit > 0:
                left_out, shown = True, answer.text[:40]
                differences.append(f"“{shown}” is left out, since a blank takes no * wildcard.")
            continue
        text = answer.text.replace("\\*", "*").strip()
        first = next(each for each in answers if _fits(text, each.text, match_case))
        spelling = text if match_case else text.casefold()
        if text and first.credit > 0 and spelling not in seen:
            accepted.append(Accepted(text, first.credit))
        seen.add(spelling)
    if left_out and not any(each.credit == 100 for each in accepted):
        raise QuestionError("Its answer has a * wildcard, which a blank cannot hold.")
    question = questions.blank_question(prompt, accepted, _feedback(answers))
    literal = any(is_plain_number(each.text) for each in accepted)  # 18.0 is not 18 in Moodle
    return replace(question, match_case=match_case, literal=literal)


def _fits(text: str, answer: str, match_case: bool) -> bool:
    parts = (part.replace("\\*", "*") for part in WILDCARD.split(answer.strip()))
    pattern = "*".join(re.sub(r"[*?\[]", r"[\g<0>]", part) for part in parts)
    if match_case:
        return fnmatchcase(text, pattern)
    return fnmatchcase(text.casefold(), pattern.casefold())


def number_key(value: str, tolerance: str = "") -> str:
    """Moodle's tolerance is absolute, and * is any number."""
    if value.strip() == "*":
        return "*"
    key = _number(value, "Its answer")
    margin = _number(tolerance.strip() or "0", "Its tolerance").lstrip("+-")
    return f"{key} ± {margin}" if Decimal(margin) else key


def range_key(start: str, end: str) -> str:
    ends = _number(start, "Its answer"), _number(end, "Its answer")
    return " to ".join(sorted(ends, key=Decimal))


def _number(text: str, what: str) -> str:
    if not NUMBER.fullmatch(text := text.strip()):
        raise QuestionError(f"{what}, “{text[:40]}”, is not a number such as 1500 or 1.5.")
    return text.replace(",", ".")


def numerical(prompt: str, answers: Sequence[Answer], differences: list[str]) -> Question:
    """The texts come from `number_key` or `range_key`. The first that fits gives the mark."""
    _check_count(answers)
    earning = [answer for answer in answers if answer.credit > 0]
    accepted = [Accepted(text, credit) for text, credit, _ in earning if text != "*"]
    if len(accepted) < len(earning):
        differences.append("A number outside its answers earns 0. In Moodle it earned something.")
    if any(a.credit < b.credit and _overlap(a.text, b.text) for a, b in combinations(answers, 2)):
        differences.append("A number that fits two answers earns the better, not the first.")
    question = questions.blank_question(prompt, accepted, _feedback(answers))
    return replace(question, kind="number")


def _overlap(key: str, other: str) -> bool:
    a, b = read_range(key), read_range(other)
    return a is None or b is None or (a.low <= b.high and b.low <= a.high)


def _check_count(answers: Sequence[Answer]) -> None:
    if len(answers) > MAX_CHOICES:
        raise QuestionError(f"It has more than {MAX_CHOICES} answers.")


def _feedback(answers: Sequence[Answer]) -> str:
    """A blank has no feedback of its own, so the explanation says which answer each is for."""
    notes = (
        labelled("Any other answer" if text == "*" else text, feedback)
        for text, _, feedback in answers
    )
    return questions.paragraphs(*notes)


def labelled(label: str, text: str) -> str:
    gap = "\n\n" if "\n" in text or text.startswith(("<ul", "<ol", "<table")) else " "
    return f"**{escape_text(' '.join(label.split()))}:**{gap}{text}" if text else ""


def matching(prompt: str, pairs: Sequence[tuple[str, str]]) -> Question:
    """Each pair that is right earns its share."""
    filled = [pair for pair in pairs if any(pair)]
    return replace(questions.matching_question(prompt, filled), partial=True)


def ordering(
    prompt: str, steps: Sequence[str], grading: str, asked: int, differences: list[str]
) -> Question:
    """`asked` is how many of the steps an attempt shows, or 0 for all."""
    if grading not in ("ALL_OR_NOTHING", "ABSOLUTE_POSITION", "ABSOLUTE", "ABS"):
        differences.append(
            "An order that is partly right earns the share of items in their right place. "
            "Moodle measured it another way."
        )
    if 0 < asked < len(steps):
        differences.append("All its items are asked. Moodle drew some of them.")
    question = questions.ordering_question(prompt, steps)
    return replace(question, partial=grading != "ALL_OR_NOTHING")


def read_points(grade: str, differences: list[str]) -> float:
    wanted = float(_number(grade, "Its grade"))
    points = min(max(round(wanted, 2), 0.01), 999)
    if points != wanted:
        differences.append(f"It is worth {points:g} points. In Moodle it was worth {wanted:g}.")
    return points


def with_explanation(question: Question, *texts: str) -> Question:
    return replace(question, explanation=questions.paragraphs(question.explanation, *texts))
