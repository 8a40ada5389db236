"""What a lesson's Markdown turns into. Line numbers count from the top of the file."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

# Stands in a question's `prompt_html` for each `[[blank]]`, in order.
BLANK = "<!--blank-->"

SIGN_OF_MCP = re.compile(r"\b(from|import) mcp\b|^(servers|goal):", re.M)


@dataclass(frozen=True)
class Problem:
    """An error stops publishing. Anything else is a warning."""

    line: int
    message: str
    error: bool = True


@dataclass(frozen=True)
class Choice:
    """Something offered: to tick, to match with, or to put in order."""

    text: str
    right: bool = False
    feedback: str = ""
    html: str = ""
    feedback_html: str = ""
    credit: float | None = None  # the author's own percentage
    place: int | None = None  # in the right order, from 0


@dataclass(frozen=True)
class Stem:
    """Something to be matched. `partner` is the index of its choice."""

    text: str
    partner: int
    html: str = ""


@dataclass(frozen=True)
class Accepted:
    """An answer that a blank takes, and the percentage that it earns."""

    text: str
    credit: float = 100


Blank = tuple[Accepted, ...]


@dataclass(frozen=True)
class Question:
    """What its parts mean is up to its kind, in `quizzes.kinds`.

    Fields without `html` in their name hold Markdown.
    """

    prompt: str
    choices: tuple[Choice, ...] = ()
    blanks: tuple[Blank, ...] = ()
    explanation: str = ""
    stems: tuple[Stem, ...] = ()
    kind: str = "choice"
    points: float = 1
    partial: bool = False
    separator: str = ""  # between the answers of one blank
    match_case: bool = False
    literal: bool = False  # a key that looks like a number is text all the same
    prompt_html: str = ""
    explanation_html: str = ""
    section: str = ""  # the second-level heading above it
    keep_order: bool = False  # the author says so, or a choice refers to others or its position
    direction: str = "ltr"  # or "rtl": the side from which its choices run
    line: int = 0

    @property
    def key(self) -> set[int]:
        """The indexes of the choices that are marked right."""
        return {index for index, choice in enumerate(self.choices) if choice.right}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Undo `dataclasses.asdict` and a trip through JSON."""
        parts: dict[str, Any] = {
            "choices": tuple(Choice(**choice) for choice in data["choices"]),
            "blanks": tuple(tuple(Accepted(**each) for each in blank) for blank in data["blanks"]),
            "stems": tuple(Stem(**stem) for stem in data["stems"]),
        }
        return cls(**data | parts)


@dataclass(frozen=True)
class Activity:
    """The text inside a fence that the site brings to life. It starts on the line after `line`."""

    kind: ClassVar[str]  # the word after the opening fence
    minutes: ClassVar[float]  # what it adds to the reading time

    source: str
    line: int = 0


class Playground(Activity):
    kind = "playground"
    minutes = 1.5


class Exercise(Activity):
    kind = "exercise"
    minutes = 5


ACTIVITIES: dict[str, type[Activity]] = {each.kind: each for each in (Playground, Exercise)}


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


@dataclass(frozen=True)
class Section:
    """The plain prose and code under one heading, without any question."""

    anchor: str
    heading: str
    text: str


@dataclass(frozen=True)
class Link:
    """A link or an image, with its target as the author wrote it."""

    target: str
    line: int
    image: bool = False
    alt: str = ""


@dataclass(frozen=True)
class Target:
    """Where a relative link or image leads."""

    url: str
    width: int | None = None
    height: int | None = None


@dataclass(frozen=True)
class Code:
    """A fenced block. `info` is all that follows the opening fence."""

    info: str
    text: str
    line: int


@dataclass(frozen=True)
class QuizRules:
    """The front matter's `quiz`. Without a pass mark, the course's applies."""

    pass_mark: float | None = None
    attempts: int | None = None
    minutes: int | None = None
    shuffle: bool = True
    draw: int | dict[str, int] | None = None
    show_key: str = ""  # "finished", "released" or "never". Without one, the course decides.
    # The quiz's share of the grade. An open page stays good when only this changes.
    weight: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    id: str = ""
    topic: str = ""
    draft: bool = False
    require: tuple[str, ...] = ()  # "quiz", "labs"
    quiz: QuizRules = QuizRules()
    lang: str = ""  # a tag such as "ar" or "pt-BR"


@dataclass
class Document:
    """A lesson without its title heading.

    Text in `parts` is safe HTML. It is balanced only when all parts are joined, since a
    question or an activity may sit inside a list item or a callout.
    """

    title: str = ""
    path: str = ""  # of its file in the course, if it was read as one
    front: FrontMatter = FrontMatter()
    parts: list[str | Question | Activity] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)
    sections: list[Section] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    code: list[Code] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    reading_minutes: int = 1

    @property
    def questions(self) -> list[Question]:
        return [part for part in self.parts if isinstance(part, Question)]

    @property
    def question_sections(self) -> dict[str, int]:
        """How many questions stand under each second-level heading."""
        return dict(Counter(question.section for question in self.questions))

    @property
    def activities(self) -> list[Activity]:
        return [part for part in self.parts if isinstance(part, Activity)]

    @property
    def playgrounds(self) -> list[Playground]:
        return [part for part in self.parts if isinstance(part, Playground)]

    @property
    def exercises(self) -> list[Exercise]:
        return [part for part in self.parts if isinstance(part, Exercise)]

    @property
    def has_mcp(self) -> bool:
        """It holds a playground, or an exercise that imports the SDK or has servers or a goal."""
        sources = "\n".join(exercise.source for exercise in self.exercises)
        return bool(self.playgrounds or SIGN_OF_MCP.search(sources))

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.error]
