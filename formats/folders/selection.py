"""Which files belong to a course, and which of those may be served."""

import re
from posixpath import basename

from pathspec import GitIgnoreSpec

from formats.banks import is_bank
from formats.folders.config import Config
from formats.folders.course import Folder
from formats.folders.layout import folders_above
from formats.folders.names import BANK, is_markdown
from formats.folders.tree import Tree
from formats.paths import MAX_ASSET_BYTES
from formats.tools.navigation import Navigation
from formats.tools.notebooks import holds_solutions
from markup.front import read_front_matter

UPLOADS = ("images/", "files/")  # where the editor puts them
# In lower case and inside a module, "contributing.md" may well be a lesson.
PAPERWORK = re.compile(
    r"(?i:(?:licen[cs]e|copying|contributing|code.of.conduct)(?:\.\w+)?)"
    r"|(?:.*/)?(?:LICEN[CS]E|COPYING|CONTRIBUTING|CODE_OF_CONDUCT)[^/]*"
    r"|(?:CHANGELOG|SECURITY|SUPPORT)\.md"
)
# Copies of the course in translations/de/, or of one lesson in translations/README.de.md.
LANGUAGE = r"[a-z]{2,3}(?:-\w+)?"
TRANSLATIONS = re.compile(
    rf"(?:.*/)?(?:translated_images/|translations/(?={LANGUAGE}/|[^/]+\.{LANGUAGE}\.md$))"
)


def find_excluded(paths: list[str], navigation: Navigation, config: Config) -> dict[str, str]:
    """The files that the author leaves out, each with the reason."""
    hidden = navigation.matching("exclude_docs", paths)
    hidden |= navigation.matching("draft_docs", (path for path in paths if not is_markdown(path)))
    found = dict.fromkeys(hidden - config.outlined, f"{navigation.source} keeps it off the site")
    excluded = GitIgnoreSpec.from_lines(config.exclude).match_files(paths)
    return found | dict.fromkeys(map(str, excluded), "excluded by course.yml")


def select_files(
    tree: Tree, paths: list[str], navigation: Navigation, listed: set[str], folder: Folder
) -> list[str]:
    """The files that may be course material. The rest are noted, a whole folder at a time."""
    excluded = find_excluded(paths, navigation, folder.config)
    patterns, root = GitIgnoreSpec.from_lines(folder.config.exclude), navigation.root
    selected = []
    for path in paths:
        is_large = tree.sizes[path] > MAX_ASSET_BYTES
        if path in excluded:
            above = [f"{name}/" for name in folders_above(path) if name]
            widest = next(filter(patterns.match_file, reversed(above)), path)
            folder.skipped[widest] = excluded[path]
        elif path in listed or (path in folder.linked and not is_markdown(path) and not is_large):
            selected.append(path)
        elif not path.startswith(root) and (is_markdown(path) or not path.startswith(UPLOADS)):
            folder.skipped[path[: path.find("/") + 1] or path] = f"outside {root}"
        elif translated := TRANSLATIONS.match(path):
            folder.skipped[translated[0]] = "a translation, which can be a course of its own"
        elif PAPERWORK.fullmatch(path.removeprefix(root)):
            folder.skipped[path] = "not course files"
        elif is_large and not is_markdown(path):
            folder.skipped[path] = f"larger than {MAX_ASSET_BYTES // 10**6} MB"
        else:
            selected.append(path)
    tree.check_limits(selected)
    return selected


def read_assets(tree: Tree, paths: list[str], folder: Folder) -> None:
    """Whatever would show learners a key or a draft stays out, even if a lesson links to it."""
    for path in paths:
        if path in folder.originals:
            continue
        data = tree.read(path)
        # Without its zero bytes, UTF-16 shows the same marks as UTF-8.
        marks = data.replace(b"\0", b"")
        text = marks.decode(errors="ignore") if is_markdown(path) else ""
        if basename(path).lower() == BANK:
            folder.warn(path, 0, "These questions belong to no lesson, so they are left out.")
        elif is_bank(path, data):
            folder.skipped[path] = "a question bank, which can be imported on its own"
        elif b"</quiz>" in marks.lower() or holds_solutions(marks) or read_front_matter(text).draft:
            folder.skipped[path] = "a draft, or it holds answers, so it is not served"
        else:
            folder.assets[path] = data
