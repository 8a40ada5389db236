"""What every tool's converter has: includes, links, cross-references and citations."""

import re
from collections import Counter
from posixpath import dirname, join, normpath, relpath
from typing import ClassVar
from urllib.parse import quote, unquote

from formats.folders.findings import FileError, read_text
from formats.folders.tree import Tree
from formats.paths import PICTURE, lesson_files, path_of
from formats.to_markdown import escape_text
from formats.tools.editing import Editor, New
from formats.tools.navigation import Navigation
from formats.tools.project import Label, Project, lesson_path
from formats.tools.scanning import NO_DISPLAY, Element
from formats.tools.text import Text

MAX_INCLUDED_BYTES = 50_000_000
TARGET = (
    r"""(\]\([ \t]*+<(?=[^>\n]{1,500}>)|\]\([ \t]*+|^[ \t]*+\[(?!\^)[^\]\n]++\]:[ \t]++"""
    r"""|\b(?:src|href)=["'])((?<=[<"'])[^>"'\n]++|(?:[^\s()]|\([^\s()]*+\))++)"""
)
# A block with such a name may hold a key, so it is never shown as text.
QUIZ_LIKE = re.compile(r"quiz|question|choice|mcq", re.I)
NOT_RUN = "Parley runs no code, so what this would print or draw is missing."
REMOVED = "This cell is hidden on the book's site, so it is left out."
SOLUTION = "This is part of a solution, so it is left out."
# As nbgrader and Otter mark what their release to learners drops. Without its end, all goes.
SOLUTION_PART = (
    r"^([ \t>]*+)[^\w\n]++BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\b"
    r"(?s:.*?)(?:^[^\w\n]*+END \2\b.*|\Z)"
)
IS_SOLUTION = re.compile(r"\bsolution\W++true\b", re.I)  # among nbgrader's settings for a cell
NOT_COMPUTED = r"*\[not computed\]*"


class Page(Editor):
    """Each tool has a subclass."""

    tool: ClassVar[str]
    marker: ClassVar[str]  # a pattern for the path of the file that shows a folder to be the tool's
    refers: ClassVar[bool] = False  # whether pages name each other's labels
    own_keys: ClassVar[tuple[str, ...]] = ()  # of front matter, that Parley would misread
    suffixes: ClassVar[tuple[str, ...]] = ()  # of its pages, beside those of Markdown

    def __init__(self, project: Project, path: str) -> None:
        super().__init__(project, path)
        self.numbers: Counter[str] = Counter()
        self.cited: dict[str, None] = {}

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation | None:
        """None says that the marker is not this tool's after all."""
        raise NotImplementedError

    def convert(self, text: Text) -> Text:
        raise NotImplementedError

    def read(self, name: str, folders: list[str] | None = None) -> Text | None:
        """A file to include. Only the course's own can be had, and those in `.github/`."""
        project, sizes = self.project, self.project.tree.readable
        if folders is None:
            folders = [project.navigation.root if name.startswith("/") else dirname(self.at.path)]
        paths = (normpath(join(folder, name.lstrip("/"))) for folder in folders)
        path = next((path for path in paths if path in sizes), "")
        if not path:
            self.warn(f"{name[:200]} is not among the course's files, so it is not included.")
            return None
        project.included.add(path)
        project.included_bytes += max(sizes[path], 1000)
        if project.included_bytes > MAX_INCLUDED_BYTES:
            limit = MAX_INCLUDED_BYTES // 10**6
            raise FileError(*self.at, f"The pages include over {limit} MB of other files.")
        try:
            return Text.of_file(path, read_text(path, project.tree.read(path)).removesuffix("\n"))
        except FileError as error:
            self.warn(f"{path} is not included. {error.finding.message}")
            return None

    def without_hidden(self, text: Text) -> Text:
        """`elements` drops what is hidden, and this looks for it at every depth."""

        def change(element: Element) -> New:
            body = self.without_hidden(element.body)
            if body.string == element.body.string:
                return None
            whole = text.part(element.start, element.end)
            start = whole.string.rindex(element.body.string)
            return whole.edit([(start, start + len(element.body.string), body)])

        if not re.search(rf"\shidden[\s=>]|{NO_DISPLAY.pattern}", text.string):
            return text
        return self.elements(text, "div|section|aside|span", change)

    def without_solutions(self, text: Text) -> Text:
        def gap(found: re.Match[str]) -> str:
            self.warn(SOLUTION)
            return f"{found[1]}..." if found[2] == "SOLUTION" else found[1].rstrip()

        return self.sub(text, SOLUTION_PART, gap, in_code=True)

    def without_solution_cell(self, cell: Text) -> Text:
        """All of such a cell is the solution, unless it marks a part."""
        if "BEGIN SOLUTION" in cell.string:
            return self.without_solutions(cell)
        self.warn(SOLUTION)
        return self.join("...")

    def missing(self, name: str) -> str:
        """Tells the reader, in code or in prose, that something should stand here."""
        return f"({name.rpartition('/')[2][:100]} is missing)"

    def not_computed(self) -> str:
        self.warn(NOT_RUN)
        return NOT_COMPUTED

    def relink(self, text: Text) -> Text:
        """Turn the addresses that only the tool's own site would understand into paths."""
        return self.sub(text, TARGET, lambda found: found[1] + self.target(found[2]))

    def target(self, written: str) -> str:
        project, navigation = self.project, self.project.navigation
        if re.match(r"[a-zA-Z][\w+.-]*:|//|#", written):
            return written
        direct = path_of(written, self.path) or ""
        plain = next((x for x in lesson_files(direct) if x in project.tree.sizes), "")
        if direct and plain and plain == lesson_path(plain):
            project.linked.update([plain] if PICTURE.search(plain) else [])
            return written
        name, sign, anchor = written.partition("#")
        near = [dirname(self.path), dirname(self.at.path), self.path.rpartition(".")[0]]
        folders = [*([] if name.startswith("/") else near), navigation.root, *navigation.bases]
        path = project.find(unquote(name.partition("?")[0]), folders)
        if not path:
            return written
        project.linked.add(path)
        return self.path_to(path) + sign + anchor

    def path_to(self, path: str) -> str:
        return quote(relpath(f"/{lesson_path(path)}", f"/{dirname(self.path)}"))

    def label(self, name: str, title: str = "", kind: str = "") -> Label:
        """Give a name to this place. Figures and tables are numbered within their lesson."""
        self.numbers[kind] += 1
        number = f"{kind} {self.numbers[kind]}" if kind else ""
        anchor = re.sub(r"[^\w.:-]+", "-", name)
        label = Label(self.path, anchor, " ".join(title[:300].split()), number)
        if name:
            self.project.labels[name.casefold()] = label
        return label

    def refer(self, name: str, words: str = "") -> str:
        label = self.project.labels.get(name.casefold())
        if not label:
            self.warn(f"No page has the label “{name[:80]}”, so this is no link.")
            return (words or "%s").replace("%s", escape_text(name))
        own = label.number or label.title or escape_text(name)
        if "%s" in words or "{number}" in words:
            number = label.number.rpartition(" ")[2] or f"“{own}”"
            words = words.replace("%s", number).replace("{number}", number)
        path = "" if label.path == self.path else self.path_to(label.path)
        return f"[{words.replace('{name}', label.title) or own}]({path}#{label.anchor})"

    def mention(self, found: re.Match[str]) -> New:
        """What follows an @ is a cross-reference, a citation, or someone's handle."""
        if found[1].casefold() in self.project.labels:
            return self.refer(found[1])
        return self.cite([found[1]]) if found[1] in self.project.works else None

    def equation(self, found: re.Match[str]) -> Text:
        """`found` has a formula and then its label."""
        return self.apart(self.anchor(self.label(found[2], kind="Equation")), found[1])

    def cite(self, keys: list[str]) -> str:
        works = self.project.works
        for key in keys:
            if key in works:
                self.cited[key] = None
            else:
                self.warn(f"No .bib file has the work “{key[:80]}”.")
        return "; ".join(works[key].short if key in works else escape_text(key) for key in keys)

    def references(self) -> str:
        """The works that this page has cited."""
        return "\n".join(sorted(f"- {self.project.works[key].full}" for key in self.cited))
