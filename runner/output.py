"""What an exercise's code prints, passed on as it comes, up to a limit."""

import io
from collections.abc import Callable

MAX_CHARACTERS = 50_000
MAX_LINES = 1000
CUT = "\n[There is more output, which is not shown.]\n"


class Output(io.TextIOBase):
    def __init__(self, show: Callable[[str], object]) -> None:
        self.show = show
        self.waiting = ""
        self.characters = 0
        self.lines = 0
        self.is_full = False

    def write(self, text: str) -> int:
        if not self.is_full:
            self.waiting += text[:MAX_CHARACTERS]
            if "\n" in text or len(self.waiting) >= MAX_CHARACTERS:
                self.flush()
        return len(text)

    def flush(self) -> None:
        text, self.waiting = self.waiting[: MAX_CHARACTERS - self.characters], ""
        if text:
            self.characters += len(text)
            self.lines += 1
            self.is_full = self.characters >= MAX_CHARACTERS or self.lines >= MAX_LINES
            self.show(text + CUT if self.is_full else text)


class Copy(io.TextIOBase):
    """Keeps what passes through it, for a test to look at."""

    def __init__(self, onward: Output) -> None:
        self.onward = onward
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_CHARACTERS:
            self.text += text[:MAX_CHARACTERS]
        return self.onward.write(text)

    def flush(self) -> None:
        self.onward.flush()
