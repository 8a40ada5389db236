"""How large a lesson may be. Each limit is far above real lessons and bounds the time to render."""

from markup.source import Unreadable

MAX_LESSON_BYTES = 500_000
MAX_FRONT_MATTER = 10_000
MAX_NESTING = 60  # a level of a list counts twice: the list and its item
MAX_OPEN_TAGS = 200
MAX_TAG_LENGTH = 4_000
MAX_STEPS = 150_000
MAX_HTML = 8_000_000
MAX_CHOICES = 26
MAX_BLANKS = 30
MAX_DIAGRAM = 10_000
MAX_FORMULA = 3_000
MAX_DRAWING_SECONDS = 3


class Budget:
    """The work done for one lesson. It is counted, so the same text is always taken or refused."""

    def __init__(self) -> None:
        self.steps = 0
        self.html = 0
        self.drawing = 0.0  # seconds spent on colours and diagrams, which a lesson can do without

    def spend(self, line: int, steps: int = 0, html: int = 0) -> None:
        self.steps += steps
        self.html += html
        if self.steps > MAX_STEPS or self.html > MAX_HTML:
            raise Unreadable(line, "This lesson has too much markup to render. Split it in two.")
