"""The files of a folder or a zip, by their course paths. No path leads outside it."""

import os
import posixpath
import re
import stat
import zlib
from collections import ChainMap, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from charset_normalizer import from_bytes

from formats.folders.findings import FileError, Finding
from formats.folders.names import BANK, home_of, is_index, is_markdown
from formats.paths import MAX_ASSET_BYTES, MAX_PATH_LENGTH, PICTURE, is_course_path, paths_used_by

MAX_UPLOAD_BYTES = 100_000_000
MAX_COURSE_BYTES = 250_000_000
MAX_COURSE_FILES = 10_000
MAX_LISTED_FILES = 200_000  # before `exclude` applies
CLUTTER = r"node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini"
HIDDEN = re.compile(rf"(?:[^/]*+/)*?(?:\.[^/]*+|{CLUTTER})(?:/|\Z)")  # as far as the hidden name
GITHUB = ".github/"  # hidden, but public, and lessons quote its workflows
ZIP_ENTRY = b"PK\x01\x02"  # counted before the list of files is read, which is slow
UTF8 = 0x800  # the flag of an entry whose name is in UTF-8
ZIP_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)


@dataclass
class Tree:
    """Files are read only when asked for. `single` is the one file that the author named."""

    name: str
    single: str = ""
    location: Path | None = None  # of the folder or the zip, if it is on disk
    findings: list[Finding] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    neighbours: set[str] = field(default_factory=set)  # exist, and `single` links to them
    readers: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    quotable: dict[str, int] = field(default_factory=dict)  # sizes of files only for includes

    @property
    def readable(self) -> ChainMap[str, int]:
        return ChainMap(self.sizes, self.quotable)

    def add(self, path: str, size: int, reader: Callable[[], bytes]) -> None:
        path = normalize("NFC", path)
        if hidden := HIDDEN.match(path):
            self.skipped[hidden[0]] = "not course files"
            if hidden[0] == GITHUB and not HIDDEN.match(path.removeprefix(GITHUB)):
                self.quotable[path], self.readers[path] = size, reader
        elif not is_course_path(path):
            self.skipped[ascii(path[:80])] = "its name cannot be stored"
        else:
            self.sizes[path], self.readers[path] = size, reader
        if len(self.readers) > MAX_LISTED_FILES:
            raise FileError(self.name, 0, f"This folder has over {MAX_LISTED_FILES:,} files.")

    def add_links(self, links: dict[str, str]) -> None:
        """Symbolic links, with their targets, give further names to the tree's own pictures."""
        leading_to = defaultdict(list)
        for path, target in links.items():
            self.skipped[path] = "a symbolic link is followed only to the course's own pictures"
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            leading_to[normalize("NFC", target)].append(path)
        for picture in list(filter(PICTURE.search, self.sizes)) if links else []:
            for edge in re.finditer("/|$", picture):
                for link in leading_to.get(picture[: edge.start()], []):
                    if PICTURE.search(name := link + picture[edge.start() :]):
                        self.skipped.pop(link, None)
                        self.add(name, self.sizes[picture], self.readers[picture])

    def read(self, path: str) -> bytes:
        if self.readable[path] > MAX_ASSET_BYTES:
            raise FileError(path, 0, f"This file is larger than {MAX_ASSET_BYTES // 10**6} MB.")
        try:
            return self.readers[path]()
        except ZIP_ERRORS as error:
            cause = getattr(error, "strerror", None) or "the zip is damaged or has a password"
            raise FileError(path, 0, f"This file cannot be read: {cause}.") from None

    def find(self, *names: str) -> str:
        """The first of these paths that exists, in any letter case, or ""."""
        found = {path.lower(): path for path in sorted(self.sizes, reverse=True)}
        return next((found[name.lower()] for name in names if name.lower() in found), "")

    def check_limits(self, paths: list[str]) -> None:
        size = sum(self.sizes[path] for path in paths)
        if len(paths) > MAX_COURSE_FILES or size > MAX_COURSE_BYTES:
            limit = f"{MAX_COURSE_FILES:,} files and {MAX_COURSE_BYTES // 10**6} MB"
            found = f"{len(paths):,} files and {size // 10**6} MB"
            advice = "Leave some out with `exclude` in course.yml."
            raise FileError(self.name, 0, f"A course can hold {limit}, not {found}. {advice}")


def is_hidden(name: str) -> bool:
    return bool(HIDDEN.match(name))


def tree_of(name: str, files: dict[str, bytes], single: str = "") -> Tree:
    tree = Tree(name, single)
    for path, data in files.items():
        tree.add(path, len(data), partial(bytes, data))
    return tree


def read_upload(name: str, data: bytes) -> Tree:
    """A zip, one lesson or one question bank."""
    file = PurePath(normalize("NFC", name))
    if len(data) > MAX_UPLOAD_BYTES:
        raise FileError(file.name, 0, f"This file is larger than {MAX_UPLOAD_BYTES // 10**6} MB.")
    if file.suffix.lower() == ".zip":
        return _read_zip(file, data)
    path = f"introduction/{file.name}" if is_index(file.name) else file.name
    return tree_of(file.stem, {path: data}, single=path)


def read_path(path: Path) -> Tree:
    """A folder, or a file as for `read_upload`. A lesson brings the files that it links to."""
    try:
        if path.is_dir():
            tree = Tree(path.resolve().name, location=path.resolve())
            links: dict[str, str] = {}
            _walk(tree, path, "", links)
            tree.add_links(links)
            return tree
        with path.open("rb") as stream:
            data = stream.read(MAX_UPLOAD_BYTES + 1)
        if is_markdown(path.name):
            return _read_lesson(path.parent.resolve() / path.name, data)
        return replace(read_upload(path.name, data), location=path.resolve())
    except OSError as error:
        raise FileError(str(error.filename or path), 0, f"{error.strerror}.") from None


def _walk(tree: Tree, folder: Path, prefix: str, links: dict[str, str]) -> None:
    for entry in os.scandir(folder):
        path = prefix + entry.name
        if entry.is_symlink():
            links[path] = Path(entry).readlink().as_posix()
        elif entry.is_file():
            tree.add(path, entry.stat().st_size, Path(entry).read_bytes)
        elif (is_hidden(entry.name) and f"{path}/" != GITHUB) or not is_course_path(path):
            tree.add(f"{path}/", 0, bytes)
        elif entry.is_dir():
            _walk(tree, Path(entry), f"{path}/", links)


def _read_lesson(file: Path, data: bytes) -> Tree:
    home = Path(home_of(file.as_posix()))
    # An index file is known by its folder's name.
    root = home.parent if is_index(file.as_posix()) and not is_hidden(home.name) else home
    path = normalize("NFC", file.relative_to(root).as_posix())
    tree = tree_of(file.stem, {path: data}, single=path)
    linked = paths_used_by(data.decode(errors="replace"), path)
    tree.neighbours = {name for name in linked if os.path.lexists(root / name)}
    bank = home / BANK if is_index(path) else file.with_suffix(f".{BANK}")
    for other in [bank, *(root / name for name in tree.neighbours if not is_markdown(name))]:
        is_plain = other == Path(os.path.realpath(other))  # with no `..` and no symbolic link
        if is_plain and other.is_relative_to(home) and other.is_file():
            tree.add(other.relative_to(root).as_posix(), other.stat().st_size, other.read_bytes)
    return tree


def _read_zip(file: PurePath, data: bytes) -> Tree:
    if data.count(ZIP_ENTRY) > MAX_LISTED_FILES:
        raise FileError(file.name, 0, f"This zip has over {MAX_LISTED_FILES:,} files.")
    tree, links = Tree(file.stem), {}
    try:
        encoding = _encoding_of_names(data)
        archive = ZipFile(BytesIO(data), metadata_encoding=encoding)
        for path, entry in _entries_of(file.name, archive).items():
            if stat.S_ISLNK(entry.external_attr >> 16):
                links[path] = _unzip(archive, entry, MAX_PATH_LENGTH).decode(errors="replace")
            else:
                tree.add(path, entry.file_size, partial(_unzip, archive, entry, entry.file_size))
    except ZIP_ERRORS:
        raise FileError(file.name, 0, "This is not a zip file, or it is damaged.") from None
    if encoding == "cp850":
        example = next((path for path in archive.namelist() if not path.isascii()), "")
        message = f"Its names were read as Western European, as in “{example[:200]}”. If that is "
        advice = "wrong, zip the files with a tool that writes UTF-8."
        tree.findings.append(Finding(file.name, 0, message + advice, error=False))
    tree.add_links(links)
    return tree


def _encoding_of_names(data: bytes) -> str | None:
    """Of the names that do not state one: macOS writes UTF-8, and Windows its DOS code page."""
    entries = [entry for entry in ZipFile(BytesIO(data)).infolist() if not entry.flag_bits & UTF8]
    names = "\n".join(entry.orig_filename for entry in entries).encode("cp437")
    guess = from_bytes(names, cp_isolation=["utf_8", "cp850"], threshold=100).best()
    return guess.encoding if guess else None


def _entries_of(name: str, archive: ZipFile) -> dict[str, ZipInfo]:
    entries = {x.filename.replace("\\", "/").removeprefix("./"): x for x in archive.infolist()}
    for path, entry in entries.items():
        # Python unpacks any other kind without a bound, whatever size the zip states.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            message = "This zip is packed unusually. Zip it again with the default, Deflate."
            raise FileError(name, 0, message)
        if path.startswith("/") or path[1:3] == ":/" or ".." in path.split("/"):
            raise FileError(name, 0, f"The path “{path[:80]}” leads outside the zip.")
    files = [path for path in entries if path and not path.endswith("/")]
    # Zipping a folder puts everything under its name.
    tops = {path[: path.find("/") + 1] for path in files if not is_hidden(path.split("/")[0])}
    wrapper = tops.pop() if len(tops) == 1 else ""
    return {path.removeprefix(wrapper): entries[path] for path in files}


def _unzip(archive: ZipFile, entry: ZipInfo, size: int) -> bytes:
    # The stated size is what the limits were checked against, so no more is unpacked.
    with archive.open(entry) as stream:
        return stream.read(size)
