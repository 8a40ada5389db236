"""One page on its way into Parley's Markdown: the steps that every tool's converter is made of."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from posixpath import dirname, join, normpath, relpath
from typing import ClassVar, Protocol, TypeVar
from urllib.parse import quote, unquote

from formats.banks.text import escape_text
from formats.folders.findings import FileError, read_text
from formats.folders.tree import Tree
from formats.paths import lesson_files, path_of
from formats.tools.navigation import Navigation
from formats.tools.project import Label, Project, lesson_path
from formats.tools.scanning import Block, Element, find_blocks, find_elements, find_in_prose
from formats.tools.text import Edit, Place, Text
from markup.document import Question
from markup.lessons import parse_lesson
from markup.quiz import QuestionError, write_question

MAX_DEPTH = 30
MAX_INCLUDED_BYTES = 50_000_000
PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp)$", re.I)
TARGET = (
    r"""(\]\([ \t]*+<(?=[^>\n]{1,500}>)|\]\([ \t]*+|^[ \t]*+\[(?!\^)[^\]\n]++\]:[ \t]++"""
    r"""|\b(?:src|href)=["'])((?<=[<"'])[^>"'\n]++|(?:[^\s()]|\([^\s()]*+\))++)"""
)
# A block with such a name may hold a key, so it is never shown as text.
QUIZ_LIKE = re.compile(r"quiz|question|choice|mcq", re.I)
NOT_RUN = "Parley runs no code, so what this would print or draw is missing."
NOT_COMPUTED = r"*\[not computed\]*"

New = Text | str | None  # what stands in the place of something. None leaves it as it is.


class Span(Protocol):
    start: int
    end: int


S = TypeVar("S", bound=Span)


class Page:
    """Each tool has a subclass. `at` is the place of whatever is being converted."""

    tool: ClassVar[str]
    marker: ClassVar[str]  # a pattern for the path of the file that shows a folder to be the tool's
    refers: ClassVar[bool] = False  # whether pages name each other's labels
    own_keys: ClassVar[tuple[str, ...]] = ()  # of front matter, that Parley would misread
    suffixes: ClassVar[tuple[str, ...]] = ()  # of its pages, beside those of Markdown

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.at = Place(path, 1)
        self.depth = 0
        self.numbers: Counter[str] = Counter()
        self.cited: dict[str, None] = {}

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation | None:
        """None says that the marker is not this tool's after all."""
        raise NotImplementedError

    def convert(self, text: Text) -> Text:
        raise NotImplementedError

    def warn(self, message: str) -> str:
        """Note a loss. The empty result can stand in the place of what was lost."""
        self.project.losses[self.at].append(message)
        return ""

    def unknown(self, what: str, fate: str = "it is left out") -> str:
        return self.warn(f"Parley does not know {what[:80]}, so {fate}.")

    # Finding and replacing

    def sub(
        self,
        text: Text,
        pattern: str,
        change: Callable[[re.Match[str]], New] | str,
        in_code: bool = False,
    ) -> Text:
        def edits() -> Iterator[Edit]:
            for each in found:
                with self._inside(text, each.start()):
                    new = each.expand(change) if isinstance(change, str) else change(each)
                if new is not None:
                    yield each.start(), each.end(), new

        found = re.finditer(pattern, text.string, re.M) if in_code else find_in_prose(text, pattern)
        return text.edit(edits())

    def blocks(self, text: Text, change: Callable[[Block], New], nesting: str = "") -> Text:
        def checked(block: Block) -> New:
            if not block.closed and not block.is_code:
                self.warn(
                    f"Nothing closes this {block.marker[:3]}, so it takes in all that follows."
                )
            return change(block)

        return text.edit(self._edits(text, find_blocks(text, nesting), checked))

    def elements(self, text: Text, names: str, change: Callable[[Element], New]) -> Text:
        return text.edit(self._edits(text, find_elements(text, names), change))

    def _edits(self, text: Text, spans: Iterable[S], change: Callable[[S], New]) -> Iterator[Edit]:
        for span in spans:
            with self._inside(text, span.start):
                new = change(span)
            if new is not None:
                yield span.start, span.end, new

    @contextmanager
    def _inside(self, text: Text, offset: int) -> Iterator[None]:
        outer, self.at = self.at, text.places[text.row(offset)]
        self.depth += 1
        if self.depth > MAX_DEPTH:
            message = (
                f"Blocks or includes are nested over {MAX_DEPTH} deep. Does one include itself?"
            )
            raise FileError(*self.at, message)
        yield
        self.at, self.depth = outer, self.depth - 1

    # Other files

    def read(self, name: str, folders: list[str] | None = None) -> Text | None:
        """A file to include. Only the course's own can be had, and no hidden one."""
        project = self.project
        if folders is None:
            folders = [project.navigation.root if name.startswith("/") else dirname(self.at.path)]
        paths = (normpath(join(folder, name.lstrip("/"))) for folder in folders)
        path = next((path for path in paths if path in project.tree.sizes), "")
        if not path:
            self.warn(f"{name[:200]} is not among the course's files, so it is not included.")
            return None
        project.included.add(path)
        project.included_bytes += max(project.tree.sizes[path], 1000)
        if project.included_bytes > MAX_INCLUDED_BYTES:
            limit = MAX_INCLUDED_BYTES // 10**6
            raise FileError(*self.at, f"The pages include over {limit} MB of other files.")
        try:
            return Text.of_file(path, read_text(path, project.tree.read(path)).removesuffix("\n"))
        except FileError as error:
            self.warn(f"{path} is not included. {error.finding.message}")
            return None

    def missing(self, name: str) -> str:
        """Tells the reader, in code or in prose, that something should stand here."""
        return f"({name.rpartition('/')[2][:100]} is missing)"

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

    # Cross-references

    def label(self, name: str, title: str = "", kind: str = "") -> Label:
        """Give a name to this place. Figures and tables are numbered within their lesson."""
        self.numbers[kind] += 1
        number = f"{kind} {self.numbers[kind]}" if kind else ""
        label = Label(self.path, re.sub(r"[^\w.:-]+", "-", name), " ".join(title.split()), number)
        if name:
            self.project.labels[name.casefold()] = label
        return label

    def anchor(self, label: Label) -> str:
        return f'<div id="{label.anchor}"></div>\n' if label.anchor else ""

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

    # Parley's Markdown

    def join(self, *parts: Text | str) -> Text:
        return Text.join(self.at, parts)

    def apart(self, *parts: Text | str) -> Text:
        """As paragraphs of their own."""
        return self.join("", *(line for part in parts if part for line in (part, "")))

    def callout(self, kind: str, title: str, body: Text) -> Text:
        """Of the kind `details`, it starts folded."""
        inner = re.findall(r"(?m)^[ \t>]*+(:{3,})", body.string)
        fence = ":" * (max(map(len, inner), default=2) + 1)
        opening = " ".join([fence, kind, *title.split()])
        return self.join("", opening, body.trim(), "", fence, "")

    def maths(self, text: Text) -> Text:
        """A formula that touches a word, as in CO$_2$, needs the form that cannot be a price."""
        formula = r"\$([^\s$`][^$`\n]*+)(?<!\s)\$(?![\d$])"
        return self.sub(text, rf"(?<=\w){formula}|{formula}(?=\w)", r"$`\1\2`$")

    def tab(self, title: str, body: Text) -> Text:
        return self.apart(f'=== "{" ".join(title.split()) or "Tab"}"', body.trim().indent())

    def code(self, language: str, body: Text, **options: str) -> Text:
        """The options are `title`, `linenums` and `hl_lines`."""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", body.string))])
        plain = {key: re.sub('[`"]', "", value) for key, value in options.items() if value}
        values = [f'{key}="{value}"' for key, value in plain.items()]
        return self.join(fence + " ".join([language or "text", *values]), body, fence)

    def image(self, target: str, alt: str, values: dict[str, str]) -> str:
        values = (
            dict(re.findall(r"(?<![\w-])(width|height): *([\w%.]+)", values.get("style", "")))
            | values
        )
        sizes = {key: values.get(key, "").removesuffix("px") for key in ("width", "height")}
        kept = {key: size for key, size in sizes.items() if re.fullmatch(r"\d+%?", size)}
        kept |= {key: values[key] for key in ("id", "align") if key in values}
        attributes = " ".join(f'{key}="{escape(value)}"' for key, value in kept.items())
        alt = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", " ".join(alt.split()))
        return f"![{alt}]({target})" + (f"{{{attributes}}}" if kept else "")

    def figure(self, label: Label, picture: Text | str, caption: Text) -> Text:
        if label.number and label.anchor:
            caption = caption.edit([(0, 0, f"**{label.number}.** ")])
        return self.join(
            "", self.anchor(label), self.callout("figure", "", self.apart(picture, caption))
        )

    def loosen(self, element: Element, body: Text) -> Text:
        """An HTML element, with the empty lines that it takes to have Markdown inside."""
        kept = [f' {key}="{x}"' for key, x in element.values.items() if key in ("id", "align")]
        return self.apart(f"<{element.name}{''.join(kept)}>", body, f"</{element.name}>")

    def question(self, build: Callable[[], Question]) -> Text | str:
        try:
            written = write_question(build())
            if errors := parse_lesson(written).errors:
                raise QuestionError(errors[0].message)
        except QuestionError as error:
            return self.warn(f"This question is left out, with its key. {error}")
        return self.apart(written.rstrip("\n"))


def pick_lines(text: Text, ranges: Iterable[tuple[str, str]]) -> Text:
    """Each range has its first and last line, from 1. An empty one stands for that end."""
    lines = text.lines()
    picked = [lines[max(int(a or 1) - 1, 0) : int(b or len(lines))] for a, b in list(ranges)[:50]]
    return Text.join(text.places[0], [line for run in picked for line in run])


def pick_section(text: Text, start: str, end: str, marks: str) -> Text | None:
    """The lines between the patterns `start` and `end`, without those that have any of `marks`."""
    lines = text.lines()
    first = next((n for n, line in enumerate(lines) if re.search(start, line.string)), None)
    if first is None:
        return None
    after = (n for n in range(first + 1, len(lines)) if re.search(end, lines[n].string))
    kept = [x for x in lines[first : next(after, None)] if not re.search(marks, x.string)]
    return Text.join(text.places[first], kept)
