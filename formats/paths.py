"""The paths of a course's files, and which of them a link names."""

import posixpath
import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

MAX_ASSET_BYTES = 20_000_000
MAX_PATH_LENGTH = 500
PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp)$", re.I)
INDEX_FILES = ("README.md", "index.md", "docs/en.md")
# What questions are kept in, and archives that may hold those.
BANK_SUFFIXES = {
    *(".aiken", ".csv", ".gift", ".json", ".jsonl", ".toml", ".tsv", ".txt", ".xml", ".yaml"),
    *(".yml", ".ods", ".xls", ".xlsb", ".xlsm", ".xlsx"),
    *(".bak", ".dat", ".fods", ".h5p", ".json5", ".jsonc", ".ndjson", ".numbers", ".tab"),
    *(".7z", ".gz", ".imscc", ".mbz", ".qti", ".rar", ".tar", ".tgz", ".zip"),
}


def is_course_path(path: str) -> bool:
    """Whether a path can be stored, and stays inside the folder that it is exported to."""
    return (
        len(path) <= MAX_PATH_LENGTH
        and not re.search(r"[\x00-\x1f\\\ud800-\udfff]|^[A-Za-z]:/", path)
        and all(part not in ("", ".", "..") for part in path.split("/"))
    )


def could_be_bank(path: str) -> bool:
    """Judged by name alone, since a bank's content cannot be recognised in every form."""
    # Text editors mark their own copies of a file with ~ or #.
    suffixes = PurePosixPath(path.lower().rstrip("~#")).suffixes
    return not suffixes or not BANK_SUFFIXES.isdisjoint(suffixes)


def path_of(target: str, origin: str) -> str | None:
    """Return the course path that a link in the file `origin` names, if it names one."""
    try:
        url = urlsplit(target)
    except ValueError:
        return None
    if url.scheme or url.netloc or not url.path or url.path.startswith("/"):
        return None
    path = unquote(url.path).replace("\0", "")
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), path))


def lesson_files(path: str) -> list[str]:
    """The files that a link to `path` may mean, best first."""
    stem = path.removesuffix(".html")
    return [path, f"{stem}.md", *(posixpath.join(path, name) for name in INDEX_FILES)]
