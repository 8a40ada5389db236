"""What every reader gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from formats.to_markdown import escape_text
from markup.document import Question
from markup.lessons import parse_lesson
from markup.limits import MAX_LESSON_BYTES
from markup.quiz import QuestionError
from markup.quiz.writing import write_question

QUESTIONS_IN_A_PART = 500
MAX_TITLE = 200
# The rest of a lesson is room for its title, a heading and its time limit.
MAX_PART_BYTES = MAX_LESSON_BYTES - 3_000
TOO_LARGE = "With its images it is larger than a lesson can be. Make them smaller."
TOO_LONG = "One lesson cannot hold all these questions. Import the bank on its own, to get several."


class Entry(NamedTuple):
    """One question of a file. `build` makes it or raises QuestionError."""

    line: int
    build: Callable[[], Question]
    # Once it is built: each way in which it is not what the other tool had.
    differences: Sequence[str] = ()


class Note(NamedTuple):
    """Something that whoever brings the bank in should check."""

    line: int
    message: str
    # If the keys rest on a guess: its effect, which an import asks to have confirmed.
    guess: str = ""


class Contents(NamedTuple):
    title: str
    entries: list[Entry]
    minutes: int | None = None
    notes: Sequence[Note] = ()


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
    notes: list[Note] = field(default_factory=list)

    def markdown(self) -> str:
        """The questions, under a heading wherever the file names their topic."""
        blocks = []
        runs = groupby(self.questions, lambda question: question.section)
        for number, (section, questions) in enumerate(runs):
            if section or number:
                blocks.append(f"## {escape_text(section[:MAX_TITLE] or 'Other questions')}\n")
            blocks += map(write_question, questions)
        return "\n".join(blocks)

    def parts(self) -> Iterator[str]:
        """The Markdown, in several pieces if one lesson cannot hold it."""
        text, count = self.markdown(), len(self.questions)
        if count < 2 or (len(text.encode()) <= MAX_PART_BYTES and not parse_lesson(text).errors):
            yield text
            return
        size = QUESTIONS_IN_A_PART if count > QUESTIONS_IN_A_PART else (count + 1) // 2
        for start in range(0, count, size):
            yield from replace(self, questions=self.questions[start : start + size]).parts()

    @property
    def warnings(self) -> list[Note]:
        """The notes and the skipped questions, by line."""
        return sorted([*self.notes, *(Note(each.line, str(each)) for each in self.skipped)])

    @property
    def time_advice(self) -> str:
        """For where the questions go into a lesson that has its own front matter."""
        setting = f"`quiz: {{minutes: {self.minutes}}}`"
        advice = f"To keep the file's time limit, put {setting} in the lesson's front matter."
        return advice if self.minutes else ""


def checked_markdown(question: Question) -> str:
    """Read the question back as a lesson would, so that only what works there comes in."""
    text = write_question(question)
    if len(text.encode()) > MAX_PART_BYTES:
        raise QuestionError(TOO_LARGE)
    document = parse_lesson(text)
    if document.errors:
        raise QuestionError(document.errors[0].message)
    if len(document.parts) != 1:
        raise QuestionError("Its text would be read as part of the <quiz> syntax.")
    return text
