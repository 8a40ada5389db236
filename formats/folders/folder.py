"""What was read from a course's files."""

from dataclasses import dataclass, field
from pathlib import Path

from formats.folders.config import Config
from formats.folders.findings import Finding
from formats.folders.state import CourseState
from formats.tools.text import Place


@dataclass
class Folder:
    """`originals` are the files that a course is made from, which are never served."""

    name: str
    single: str = ""
    location: Path | None = None
    mark: str = ""  # names the export that these files came from
    config: Config = field(default_factory=Config)
    state: CourseState = field(default_factory=CourseState)
    assets: dict[str, bytes] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)
    banks: dict[str, str] = field(default_factory=dict)  # by lesson
    questions: dict[str, str] = field(default_factory=dict)  # each bank as Markdown
    places: dict[str, list[Place]] = field(default_factory=dict)  # of each converted page's lines
    linked: set[str] = field(default_factory=set)  # what a tool publishes, wherever it lies
    description_path: str = "README.md"
    skipped: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def place_of(self, path: str, line: int) -> Place:
        """Where the author wrote what is on this line of a lesson."""
        places = self.places.get(path, [])
        return places[line - 1] if 0 < line <= len(places) else Place(path, line)

    def warn(self, path: str, line: int, message: str) -> None:
        self.findings.append(Finding(path, line, message, error=False))
