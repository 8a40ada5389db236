"""The paths of a course's files, and which of them a link names."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from formats.banks import is_bank
from markup.lessons import parse_lesson

PART = 50_000  # `is_bank` reads twice as much
MAX_ASSET_BYTES = 20_000_000
MAX_PATH_LENGTH = 500
PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp)$", re.I)
INDEX_FILES = ("README.md", "index.md", "docs/en.md")
# An exercise's `{file: code/a.py}`, in either of YAML's styles.
CODE_FILE = re.compile(r"""(?:\{|^ ) *file: +["']?([^\n"'}]*[^\s"'}])""", re.MULTILINE)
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


def could_be_bank(path: str, data: bytes = b"") -> bool:
    """The name is enough, since a bank's content cannot be recognised in every form."""
    # Text editors mark their own copies of a file with ~ or #.
    suffixes = PurePosixPath(path.lower().rstrip("~#")).suffixes
    return not suffixes or not BANK_SUFFIXES.isdisjoint(suffixes) or _reads_like_bank(data)


def _reads_like_bank(data: bytes) -> bool:
    """Whether any part of a text, under whatever name, has the marks of a bank."""
    if re.search(rb"[\x01-\x08]", data) and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return False
    # A heading's {#anchor} is no answer of GIFT's.
    text = re.sub(rb"\{\s*+#(?=[A-Za-z])", b"", data)
    parts = (text[start : start + 2 * PART] for start in range(0, len(text), PART))
    return any(is_bank(name, part) for part in parts for name in ("text.txt", "text.json"))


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


def code_files(source: str, origin: str) -> set[str]:
    """The course paths that the exercises of the lesson at `origin` take their code from."""
    return {path for target in CODE_FILE.findall(source) if (path := path_of(target, origin))}


def paths_used_by(source: str, origin: str) -> set[str]:
    """The course paths that a lesson links to, shows or takes code from."""
    linked = (path_of(link.target, origin) for link in parse_lesson(source).links)
    return code_files(source, origin).union(filter(None, linked))


def lesson_files(path: str) -> list[str]:
    """The files that a link to `path` may mean, best first."""
    stem = path.removesuffix(".html")
    return [path, f"{stem}.md", *(posixpath.join(path, name) for name in INDEX_FILES)]
