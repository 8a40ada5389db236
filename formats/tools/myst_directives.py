"""MyST's directives: the fences that have a name in braces."""

import csv
import re
from dataclasses import dataclass
from io import StringIO
from posixpath import dirname

from formats.tools.editing import New
from formats.tools.navigation import read_options
from formats.tools.page import IS_SOLUTION, NOT_RUN, QUIZ_LIKE, REMOVED, Page
from formats.tools.scanning import Block
from formats.tools.text import Text
from markup.containers import is_for_staff
from markup.source import Unreadable

OPENING = re.compile(r"\{([\w:-]+)\}(.*)")
OPTIONS = re.compile(
    r"\n*+(?:---+ *\n((?s:.*?))^---+ *$|(?:[ \t]*+:[\w-]++:(?: .*)?(?:\n|\Z))++)", re.M
)
COMMENT = r"^ {0,3}%.*(?:\n {0,3}%.*)*+"
ROLE_MARKS = r"\{[\w:-]+\}|`|\]\([^()]*\)|[\[\]]"
# The other way to write an exercise or a solution: one directive at each end.
GATE = (
    r"^(`{3,}+|:{3,}+)\{(exercise|solution)-"
    r"(?:start\}(.*\n(?:(?!```|:::).*\n){0,99}+)(?:\1 *$)?|end\}.*\n\s*+\1 *$)"
)
CALLOUTS = {
    *("note", "tip", "hint", "important", "warning", "caution", "attention", "danger", "error"),
    *("seealso", "admonition", "topic", "sidebar", "margin", "aside", "card", "grid-item-card"),
    *("exercise", "versionadded", "versionchanged", "deprecated", "todo"),
}
FOLDS = {"dropdown": "Details", "toggle": "Details", "solution": "Solution"}
LOOKS = {"tip", "hint", "warning", "danger", "seealso", "important"}
WRAPPERS = {"tab-set", "grid", "grid-item", "div", "container", "glossary", "epigraph", "panels"}
# These make pages that Parley has in its own way.
NOT_NEEDED = {"index", "tableofcontents", "toctree", "contents", "highlight"}


@dataclass
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    body: Text

    @property
    def label(self) -> str:
        return self.options.get("name") or self.options.get("label", "")


class Directives(Page):
    def directives(self, text: Text) -> Text:
        text = self.sub(text, GATE, _ungate, in_code=True)
        text = self.blocks(text, self.block, nesting=":")
        return self.sub(text, COMMENT, lambda _: self.warn("This % comment is left out."))

    def block(self, block: Block) -> New:
        opening = OPENING.match(block.info)
        if not opening:
            if block.is_code:
                return None
            kind, _, title = block.info.partition(" ")
            return self.callout(kind, title, self.directives(block.body))
        found = OPTIONS.match(block.body.string)
        options = _options(found) if found else {}
        body = block.body.part(found.end() if found else 0).trim()
        if found and "nbgrader" in options and IS_SOLUTION.search(found[0]):
            body = self.without_solution_cell(body)
        return self.directive(Directive(opening[1].lower(), opening[2].strip(), options, body))

    def directive(self, it: Directive) -> New:
        if is_for_staff(it.name, *it.options.get("class", "").split()):
            return self.for_staff(it.body)
        if it.name in NOT_NEEDED:
            return ""
        if it.name in CALLOUTS or it.name in FOLDS or it.name.startswith("prf:"):
            return self.box(it)
        if it.name in WRAPPERS or (it.name == "only" and re.search("(?<!not )html", it.argument)):
            return self.apart(self.directives(it.body))
        match it.name:
            case "code-cell":
                return self.cell(it)
            case "code" | "code-block" | "sourcecode" | "literalinclude" | "mermaid":
                return self.listing(it)
            case "figure" | "image" | "glue:figure" | "figure-md" | "video" | "youtube" | "iframe":
                return self.picture(it)
            case "table" | "list-table" | "csv-table":
                return self.table(it)
            case "tab-item" | "tabbed" | "tab":
                return self.tab(it.argument, self.directives(it.body))
            case "math":
                label = self.label(it.label, kind="Equation" if it.label else "")
                formula = re.sub(r"\n\s*\n", "\n", f"{it.argument}\n{it.body.string}".strip())
                return self.apart(self.anchor(label), self.join("$$", formula, "$$"))
            case "include":
                file = self.excerpt(it)
                return self.apart(self.directives(file) if file else self.missing(it.argument))
            case "bibliography":
                return self.apart("<!--references-->")
            case "rubric":
                return self.apart(f"**{it.argument}**")
            case "raw" if it.argument == "html":
                return self.apart(it.body.dedent())
            case "raw" | "only":
                return self.warn(f"This is only for {it.argument[:40]}, so it is left out.")
        if it.name.startswith("glue"):
            return self.apart(self.not_computed())
        if QUIZ_LIKE.search(it.name) or it.name == "eval-rst" or not it.body.string:
            return self.unknown(f"the directive {{{it.name}}}")
        self.unknown(f"the directive {{{it.name}}}", "its text is shown in a plain box")
        return self.box(it)

    def box(self, it: Directive) -> Text:
        name, title, body = it.name.removeprefix("prf:"), it.argument, it.body
        classes = it.options.get("class", "").split()
        if name in ("note", "tip", "hint", "warning", "important", "seealso") and title:
            title, body = "", self.join(title, body)  # these have no title, so their text has begun
        is_numbered = name == "exercise" or (it.name.startswith("prf:") and name != "proof")
        label = self.label(it.label, title, name.capitalize() if is_numbered else "")
        if name == "solution":
            exercise = self.project.labels.get(title.casefold())
            title = f"Solution to {exercise.number or exercise.title}" if exercise else ""
        title = ": ".join(filter(None, [label.number, title]))
        default = FOLDS.get(name) or ("See also" if name == "seealso" else name.capitalize())
        kind = next((each for each in [*classes, name] if each in LOOKS), "note")
        if name in FOLDS or {"dropdown", "toggle"} & set(classes):
            kind = "details"
        if "hidden" in it.options:
            return self.join(self.warn("This is marked as hidden, so it is left out."))
        return self.apart(
            self.anchor(label), self.callout(kind, title or default, self.directives(body))
        )

    def cell(self, it: Directive) -> New:
        tags = set(re.findall(r"[\w-]+", it.options.get("tags", "").replace("_", "-")))
        if "remove-cell" in tags:
            return self.warn(REMOVED)
        if not tags & {"remove-output", "skip-execution"}:
            self.warn(NOT_RUN)
        if "remove-input" in tags:
            return ""
        body = self.read(it.options["load"]) if "load" in it.options else it.body
        language = re.sub(r"^ipython\d?$|^$", "python", it.argument)
        code = self.code(language, body) if body and body.string else self.join("")
        return self.callout("details", "Code", code) if tags & {"hide-input", "hide-cell"} else code

    def listing(self, it: Directive) -> Text:
        language, body = "mermaid" if it.name == "mermaid" else it.argument, it.body
        if it.name == "literalinclude":
            language = it.options.get("language") or it.argument.rpartition(".")[2]
            body = self.excerpt(it) or self.join(self.missing(it.argument))
        first = it.options.get("lineno-start") or ("1" if "linenos" in it.options else "")
        marked = it.options.get("emphasize-lines", "").replace(",", " ")
        title = it.options.get("caption") or it.options.get("filename", "")
        code = self.code(language, body, title=title, linenums=first, hl_lines=marked)
        return self.apart(self.anchor(self.label(it.label, title)), code)

    def excerpt(self, it: Directive) -> Text | None:
        if not (text := self.read(it.argument)):
            return None
        if "pyobject" in it.options:
            name = re.escape(it.options["pyobject"].rpartition(".")[2])
            pattern = rf"(?m)^( *)(?:async def|def|class) {name}\b.*(?:\n(?:\1[ \t)].*)?$)*"
            found = re.search(pattern, text.string)
            text = text.part(*found.span()).trim() if found else None
        for option in ("start-after", "start-at", "end-before", "end-at"):
            if text and option in it.options:
                text = _cut(text, option, it.options[option])
        if not text:
            self.warn(f"{it.argument} lacks the part that is named here, so it is not included.")
        elif ranges := re.findall(r"(?=[\d-])(\d{0,9})(-?)(\d{0,9})", it.options.get("lines", "")):
            text = text.pick_lines([(a, b if dash else a) for a, dash, b in ranges])
        return text

    def picture(self, it: Directive) -> Text:
        body, target = self.directives(it.body), it.argument
        alt = it.options.get("alt") or re.sub(ROLE_MARKS, "", body.string.partition("\n\n")[0])
        if it.name == "youtube":
            target = target if "/" in target else f"https://www.youtube.com/watch?v={target}"
        elif target.endswith(".*"):
            folders = [dirname(self.path), self.project.navigation.root]
            names = (target[:-1] + suffix for suffix in ("svg", "png", "jpg", "jpeg", "gif"))
            target = next((name for name in names if self.project.find(name, folders)), target)
        picture = self.image(target.replace(" ", "%20"), alt, it.options)
        if it.name == "iframe":
            picture = f'<iframe src="{target}"></iframe>'
        elif it.name == "glue:figure" or target.startswith("#"):
            picture = self.not_computed()
        elif it.name == "figure-md":
            it.options["name"] = target
            picture, _, caption = body.string.partition("\n\n")
            body = body.part(len(body.string) - len(caption))
        label = self.label(it.label, alt, "Figure" if "figure" in it.name else "")
        if not body.string:
            return self.apart(self.anchor(label), picture)
        return self.figure(label, picture, body)

    def table(self, it: Directive) -> Text:
        label = self.label(it.label, it.argument, "Table")
        caption = it.argument and f"**{label.number}.** {it.argument}"
        if it.name == "table":
            return self.apart(self.anchor(label), caption, self.directives(it.body))
        if it.name == "csv-table":
            body = self.read(it.options["file"]) if "file" in it.options else it.body
            rows = self.rows(f"{it.options.get('header', '')}\n{body.string if body else ''}")
        else:
            items = re.split(r"(?m)^[*-](?=\s+[*-](?:\s|$))", it.body.dedent().string)[1:]
            rows = [re.split(r"(?m)^ {1,4}[*-](?: |$)", item)[1:] for item in items]
        rows = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
        width = max(map(len, rows), default=1)
        has_header = "header" in it.options or it.options.get("header-rows", "0") != "0"
        header = rows.pop(0) if rows and has_header else []
        rows = [header + [""] * (width - len(header)), ["---"] * width, *rows]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return self.apart(self.anchor(label), caption, table)

    def rows(self, values: str) -> list[list[str]]:
        try:
            return [row for row in csv.reader(StringIO(values), skipinitialspace=True) if row]
        except csv.Error as error:
            self.warn(f"This table is left out: {error}.")
            return []

    def page(self, words: str, name: str) -> str:
        """A link to another page, under that page's title unless it has words of its own."""
        project = self.project
        if not (path := project.find(name, [dirname(self.path), project.navigation.root])):
            self.warn(f"There is no page {name[:200]}, so this is no link.")
            return words or name
        title = words or project.titles.get(path) or name
        return f"[{title}]({self.path_to(path)})"


def _ungate(found: re.Match[str]) -> str:
    return ":::" if found[3] is None else f":::{{{found[2]}}}{found[3]}"


def _options(found: re.Match[str]) -> dict[str, str]:
    if found[1] is not None:
        try:
            return read_options(found[1])
        except Unreadable:
            pass  # each line can still be read by itself
    pairs = re.findall(r"(?m)^[ \t]*:?([\w-]+):(.*)", found[0])
    return {key: value.strip().strip("\"'") for key, value in pairs}


def _cut(text: Text, option: str, words: str) -> Text | None:
    if (offset := text.string.find(words)) < 0:
        return None
    row = text.row(offset)
    if option in ("start-after", "end-at"):  # these cut below the line that has the words
        row += 1
    edge = [*text.starts, len(text.string)][row]
    return text.part(edge) if option.startswith("start") else text.part(0, edge).trim()
