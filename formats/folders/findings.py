"""Problems with their place in the course files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from markup.document import Problem
from markup.source import Unreadable, decode


@dataclass(frozen=True, order=True)
class Finding:
    """Line 0 stands for the file as a whole. An error stops an import; a warning does not."""

    path: str
    line: int
    message: str
    error: bool = True

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {'' if self.error else 'warning: '}{self.message}"


class FileError(Exception):
    """A file cannot be read at all."""

    def __init__(self, path: str, line: int, message: str) -> None:
        self.finding = Finding(path, line, message)
        super().__init__(str(self.finding))


def findings_in(path: str, problems: Iterable[Problem]) -> list[Finding]:
    return [Finding(path, problem.line, problem.message, problem.error) for problem in problems]


@contextmanager
def errors_in(path: str) -> Iterator[None]:
    """Name the file whose text is being read."""
    try:
        yield
    except Unreadable as error:
        raise FileError(path, error.line, error.message) from None


def read_text(path: str, data: bytes) -> str:
    with errors_in(path):
        return decode(data)
