"""What was read from a course's files."""

from dataclasses import dataclass, field
from typing import Any

from authoring.files.config import Config
from authoring.files.findings import Finding
from authoring.files.state import CourseState, digest_of


@dataclass
class Known:
    """What was slow to read last time, by the digest of its file."""

    questions: dict[str, str] = field(default_factory=dict)
    fronts: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class Folder:
    """`originals` are the files that a course is made from, which are never served."""

    name: str
    single: str = ""
    config: Config = field(default_factory=Config)
    state: CourseState = field(default_factory=CourseState)
    assets: dict[str, bytes] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)
    banks: dict[str, str] = field(default_factory=dict)  # by lesson
    questions: dict[str, str] = field(default_factory=dict)  # each bank as Markdown
    fronts: dict[str, dict[str, Any]] = field(default_factory=dict)  # each lesson's id and draft
    description_path: str = "README.md"
    skipped: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def warn(self, path: str, line: int, message: str) -> None:
        self.findings.append(Finding(path, line, message, error=False))

    def digests(self) -> dict[str, str]:
        return self.state.assets | {path: digest_of(data) for path, data in self.originals.items()}
