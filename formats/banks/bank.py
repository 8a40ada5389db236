"""What every reader gives back, and the kinds of question that they can build."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import NamedTuple

from formats.banks.text import escape_text
from markup.document import Accepted, Choice, Question
from markup.limits import MAX_CHOICES
from markup.quiz import QuestionError, write_question

# A question's line, and a function that builds it or raises QuestionError.
Entry = tuple[int, Callable[[], Question]]

GAP = re.compile(r"(?:\\?_){3,}")


class Contents(NamedTuple):
    title: str
    entries: list[Entry]
    minutes: int | None = None


@dataclass(frozen=True)
class Skipped:
    """`number` counts the file's questions from 1."""

    number: int
    line: int
    reason: str

    def __str__(self) -> str:
        return f"Question {self.number} was skipped. {self.reason}"


@dataclass
class Bank:
    title: str = ""
    minutes: int | None = None
    questions: list[Question] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def markdown(self) -> str:
        """The questions, under a heading wherever the file names their topic."""
        blocks = []
        runs = groupby(self.questions, lambda question: question.section)
        for number, (section, questions) in enumerate(runs):
            if section or number:
                blocks.append(f"## {escape_text(section or 'Other questions')}\n")
            blocks += map(write_question, questions)
        return "\n".join(blocks)

    @property
    def time_advice(self) -> str:
        """For where the questions go into a lesson that has its own front matter."""
        setting = f"`quiz: {{minutes: {self.minutes}}}`"
        advice = f"To keep the file's time limit, put {setting} in the lesson's front matter."
        return advice if self.minutes else ""


def unsupported(kind: str) -> QuestionError:
    return QuestionError(f"Parley has no “{kind[:40]}” questions.")


def choice_question(prompt: str, offered: Iterable[Choice], explanation: str = "") -> Question:
    choices = tuple(islice(offered, MAX_CHOICES + 1))
    if len(choices) > MAX_CHOICES:
        raise QuestionError(f"It has more than {MAX_CHOICES} choices.")
    if len(choices) < 2:
        raise QuestionError("It has fewer than two choices.")
    if not any(choice.right for choice in choices):
        raise QuestionError("No choice is marked right.")
    return Question(prompt, choices, explanation=explanation)


def true_or_false(
    prompt: str, answer: bool, explanation: str = "", feedback: tuple[str, str] = ("", "")
) -> Question:
    choices = Choice("True", answer, feedback[0]), Choice("False", not answer, feedback[1])
    return Question(prompt, choices, explanation=explanation)


def blank_question(prompt: str, answers: Sequence[str], explanation: str = "") -> Question:
    """The blank takes the place of a run of underscores, or else follows the prompt."""
    accepted = {answer.strip().casefold() for answer in answers} - {""}
    if len(accepted) != 1:
        raise QuestionError(f"It accepts {len(accepted)} answers, and a blank takes exactly one.")
    answer = " ".join(next(filter(str.strip, answers)).split())
    if "[" in answer or "]" in answer:
        raise QuestionError("Its answer has a square bracket, which a blank cannot hold.")
    if not prompt:
        raise QuestionError("It has no text.")
    around = GAP.split(prompt)
    text = f"[[{answer}]]".join(around if len(around) == 2 else [f"{prompt}\n\n", ""])
    return Question(text, blanks=((Accepted(answer),),), explanation=explanation, kind="text")


def right_by_credit(credits: Sequence[float], single: bool | None) -> list[bool]:
    """Which choices are right, from Moodle's percentages. `single` is None if the file is silent.

    A question is right or wrong as a whole, so beside a full answer a partial one is wrong.
    """
    full = [credit > 99.9 for credit in credits]
    if single and sum(full) > 1:
        raise QuestionError(
            "Any one of several choices counts as right, but Parley would need all."
        )
    if single or (single is None and sum(full) == 1):
        return full
    return [credit > 0 for credit in credits]


def moodle_blank(prompt: str, answers: Sequence[str], explanation: str) -> Question:
    """In Moodle's short answers * matches anything, and \\* is a star."""
    if any(re.search(r"(?<!\\)\*", answer) for answer in answers):
        raise QuestionError("Its answer has a * wildcard, which a blank cannot hold.")
    return blank_question(prompt, [answer.replace("\\*", "*") for answer in answers], explanation)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
