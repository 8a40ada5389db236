"""What the disk and git tell about whether files go on from an earlier import."""

import os
import subprocess
from enum import Enum, auto
from functools import cached_property
from hashlib import sha1
from pathlib import Path
from shutil import which
from typing import Any

from authoring.models import Baseline
from formats.folders.course import Folder, differing, digest_of


class Descent(Enum):
    CERTAIN = auto()  # the very folder, or a checkout whose history has what was imported
    LIKELY = auto()  # other files at the same path, or a checkout without its history
    UNKNOWN = auto()
    BEHIND = auto()  # a checkout that lacks the commit that was imported


class Provenance:
    """An upload has none."""

    def __init__(self, folder: Folder, location: Path | None) -> None:
        self.location, self.digests, self.texts = location, folder.state.files, {*folder.originals}
        self.place = digest_of(bytes(location)) if location else ""
        self.files: dict[str, Path] = {}
        for path in self.digests:
            if location and (file := location / folder.place_of(path, 1).path).is_file():
                self.files[path] = file

    def note(self, before: dict[str, str]) -> dict[str, Any]:
        """For the next import. Git may keep pictures elsewhere, so only changed ones count."""
        wanted = self.files.keys() & (differing(before, self.digests) | self.texts)
        return {
            "place": self.place,
            "stamps": {path: _stamp(file) for path, file in self.files.items()},
            "commit": "".join(self._git("rev-parse", "--verify", "HEAD")),
            "blobs": [_blob_id(self.files[path]) for path in wanted],
        }

    def descent(self, earlier: Baseline) -> Descent:
        if not (note := earlier.provenance):
            return Descent.LIKELY if self.location else Descent.UNKNOWN
        has_commit = note["commit"] in self._history
        # Putting another copy in a folder's place writes even the files that are the same in both.
        same = [path for path in self.files if self.digests[path] == earlier.files.get(path)]
        untouched = same and all(_stamp(self.files[x]) == note["stamps"].get(x) for x in same)
        if untouched and (has_commit or not note["commit"]):
            return Descent.CERTAIN
        if has_commit and self._history.issuperset(note["blobs"]):
            return Descent.CERTAIN
        if self.place and self.place == note["place"]:
            return Descent.LIKELY
        if self._is_checkout() and self._git("rev-parse", "--is-shallow-repository") != ["false"]:
            return Descent.LIKELY
        is_behind = self._history and note["commit"] and not has_commit
        return Descent.BEHIND if is_behind else Descent.UNKNOWN

    @cached_property
    def _history(self) -> set[str]:
        """Every commit, and every version of this folder's files."""
        objects = ["--objects", "--no-object-names", "--full-history", "HEAD", "--", "."]
        return {*self._git("rev-list", "HEAD", "--"), *self._git("rev-list", *objects)}

    def _is_checkout(self) -> bool:
        above = [self.location, *self.location.parents] if self.files and self.location else []
        return any((folder / ".git").exists() for folder in above)

    def _git(self, *arguments: str) -> list[str]:
        """Only for commands that run nothing which a repository's own settings name."""
        if not (self._is_checkout() and which("git")):
            return []
        command = ["git", "-C", str(self.location), *arguments]
        offline = os.environ | {"GIT_ALLOW_PROTOCOL": ""}  # A partial clone would fetch.
        return subprocess.run(command, env=offline, capture_output=True, text=True).stdout.split()


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_ino} {status.st_ctime_ns}"


def _blob_id(file: Path) -> str:
    data = file.read_bytes()
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
