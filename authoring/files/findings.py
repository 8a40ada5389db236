"""Problems with their place in the course files."""

from dataclasses import dataclass

from markup.front import normalise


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


def read_text(path: str, data: bytes) -> str:
    try:
        return normalise(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, line, "This file is not UTF-8 text. Save it as UTF-8.") from None
