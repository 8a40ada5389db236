"""MyST, as Jupyter Book reads it: its contents, roles and targets."""

import re
from html import escape
from posixpath import dirname

from formats.folders.config import compose_yaml
from formats.folders.tree import Tree
from formats.tools.attribute_lists import cut_attributes
from formats.tools.editing import New
from formats.tools.myst_directives import Directives
from formats.tools.navigation import Navigation, folder_at, read_yaml
from formats.tools.page import IS_SOLUTION, REMOVED
from formats.tools.scanning import find_in_prose
from formats.tools.text import Edit, Text
from markup.yaml_nodes import listed, mapping, text_of

ROLE = r"\{([a-z][\w:-]*+)\}(`++)((?:[^`\n]|\n(?!\n)){1,1000}+)\2"
TARGET = r"^[ \t]*+\(([^()\n]++)\)=[ \t]*$(?=(?:\s*+\([^()\n]++\)=){0,9}+\s*+#++ +(.+))?"
CELL_BREAK = r"^\+\+\+(?: .*)?$"
CODE_CELL = re.compile(r"^(?:`{3,}|:{3,})\{code-cell\}", re.M)
TAGS = {"kbd": "kbd", "sub": "sub", "sup": "sup", "subscript": "sub", "superscript": "sup"}
WORDS_ONLY = ("term", "abbr", "index", "guilabel", "menuselection")


class Myst(Directives):
    tool = "MyST"
    marker = r"(?:.*/)?(?:_toc|myst)\.yml"
    refers = True

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation:
        root = folder_at(dirname(marker))
        project = mapping(read_yaml(tree, f"{root}myst.yml").get("project"))
        config = project or read_yaml(tree, f"{root}_config.yml")
        contents = f"{root}_toc.yml" if "toc" not in project else marker
        files = [x for x in {marker, contents, f"{root}_config.yml"} if x in tree.sizes]
        navigation = Navigation(root, text_of(config.get("title")), marker, files=files)
        navigation.patterns["exclude_docs"] = ["_build/"]
        excluded = config.get("exclude_patterns") or config.get("exclude")
        navigation.add_patterns("exclude_docs", listed(excluded))
        if "toc" in project:
            navigation.add_contents(tree, project["toc"])
        elif contents in tree.sizes:
            navigation.add_contents(tree, compose_yaml(contents, tree.read(contents), lists=True))
        navigation.closed = bool(navigation.items)
        return navigation

    def convert(self, text: Text) -> Text:
        text = self.sub(self.directives(self.text_cells(text)), CELL_BREAK, "")
        text = self.sub(text, TARGET, self.place)
        text = self.sub(text, r"(\$\$[^$]++\$\$) *\(([\w:.-]++)\) *$", self.equation)
        text = self.sub(text, r"\{\{ *([\w.]++) *\}\}", self.substitution)
        text = self.sub(text, r"!(?=\[[^\[\]]*+\]\(#)", "")  # what would be repeated is linked
        text = self.sub(text, r"(?<![\w/\[])@(\w(?:[\w:-]*\w)?)", self.mention)
        text = self.sub(text, r"\[([^\[\]]*+)\]\(#?([\w:.-]++)\)", self.link)
        text = self.sub(text, ROLE, self.role)
        has_list = "<!--references-->" in text.string
        if self.cited and not has_list:
            text = self.join(text, self.apart("## References", "<!--references-->"))
        text = self.sub(text, "<!--references-->", lambda _: self.references())
        return self.relink(cut_attributes(self, self.maths(text)))

    def text_cells(self, text: Text) -> Text:
        """A `+++` line gives its tags to the text up to the next such line or code cell."""
        lines = list(find_in_prose(text, CELL_BREAK))
        ends = [*(line.start() for line in lines), len(text.string)][1:]
        edits: list[Edit] = []
        for line, end in zip(lines, ends, strict=True):
            if code := CODE_CELL.search(text.string, line.end(), end):
                end = code.start()
            self.at = text.places[text.row(line.start())]
            if re.search("remove[-_]cell", line[0]):
                edits.append((line.start(), end, self.warn(REMOVED)))
            elif IS_SOLUTION.search(line[0]):
                body = self.without_solution_cell(text.part(line.end(), end))
                edits.append((line.start(), end, self.apart(body)))
            elif re.search("hide[-_]cell", line[0]):
                body = text.part(line.end(), end)
                edits.append((line.start(), end, self.callout("details", "Details", body)))
        return text.edit(edits)

    def place(self, found: re.Match[str]) -> Text:
        return self.apart(self.anchor(self.label(found[1], found[2] or "")))

    def substitution(self, found: re.Match[str]) -> str:
        value = text_of(
            self.project.setting("_config.yml", "parse", "myst_substitutions", found[1])
        )
        return value or self.unknown(f"the substitution {found[1]}")

    def link(self, found: re.Match[str]) -> New:
        if found[2].casefold() in self.project.labels:
            return self.refer(found[2], found[1])
        is_image = found.string[found.start() - 1] == "!"
        return None if found[1] or is_image else self.page("", found[2])

    def role(self, found: re.Match[str]) -> str:
        role, content = found[1], " ".join(found[3].split())
        titled = re.fullmatch(r"(.*?) ?<([^<>]+)>", content)
        words, name = titled.groups() if titled else ("", content)
        if role in ("ref", "numref", "eq", "any", "prf:ref"):
            return self.refer(name, words)
        if role == "doc":
            return self.page(words, name)
        if role == "download":
            return f"[{words or name}](<{name}>)"
        if role.startswith(("cite", "footcite")):
            keys = re.sub(r"\{[^{}]*\}", "", content).split(",")
            works = self.cite([key.strip() for key in keys])
            return works if ":t" in role else f"({works})"
        if role.startswith("glue") or role == "eval":
            return self.not_computed()
        if role == "math":
            return f"${content}$"
        if role in TAGS:
            return f"<{TAGS[role]}>{escape(content)}</{TAGS[role]}>"
        if role in WORDS_ONLY:
            return words or name
        if role not in ("code", "file", "command", "samp", "literal"):
            self.unknown(f"the role {{{role}}}", "its text is shown as code")
        return f"`{words or name}`"
