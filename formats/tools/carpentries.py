"""Lessons of the Carpentries Workbench."""

from posixpath import basename, dirname

from formats.folders.findings import FileError
from formats.folders.names import natural_key
from formats.folders.tree import Tree
from formats.tools.editing import New
from formats.tools.navigation import Item, Navigation, read_yaml
from formats.tools.pandoc import Pandoc
from formats.tools.text import Text
from markup.attributes import Attributes
from markup.labels import CALLOUT_TITLES
from markup.yaml_nodes import line_of, listed, text_of

SECTIONS = {
    "episodes": "Episodes",
    "learners": "For learners",
    "profiles": "For instructors",
    "instructors": "For instructors",
}
# The Workbench's kinds of callout, as Parley's.
CALLOUTS = {
    **{name: name for name in ("objectives", "questions", "keypoints", "prereq", "challenge")},
    **{name: name for name in ("discussion", "checklist", "testimonial", "solution")},
    **{"callout": "note", "caution": "warning", "hint": "details", "spoiler": "details"},
}
NOTES = "instructors/notes-from-the-episodes.md"
FOR_STAFF = "it is for instructors"


class Carpentries(Pandoc):
    tool = "the Carpentries Workbench"
    marker = r"config\.yaml"

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation | None:
        if not any(path.startswith("episodes/") for path in tree.sizes):
            return None
        try:
            keys = read_yaml(tree, marker)
        except FileError:
            if b"carpentry:" in tree.read(marker):
                raise
            return None
        if "carpentry" not in keys:
            return None
        title = text_of(keys.get("title"))
        navigation = Navigation("", title, marker, files=[marker], closed=True, bases=[*SECTIONS])
        navigation.patterns["exclude_docs"] = ["/site/", "/renv/", "/links.md"]
        first = ["index.md", "index.Rmd", "learners/setup.md", "learners/setup.Rmd"]
        navigation.items = [Item(x, 0, "Before you start") for x in first if x in tree.sizes]
        if navigation.items:
            navigation.items[0].title = "Summary"
        pages = sorted((x for x in tree.sizes if x.endswith((".md", ".Rmd"))), key=natural_key)
        for folder, section in SECTIONS.items():
            named = [node for node in listed(keys.get(folder)) if text_of(node)]
            items = [Item(f"{folder}/{text_of(x)}", line_of(x), section) for x in named]
            in_folder = [Item(path, 0, section) for path in pages if dirname(path) == folder]
            navigation.items += items or in_folder
        staff = [path for path in pages if path.startswith(("instructors/", "profiles/"))]
        navigation.hidden = dict.fromkeys([*staff, NOTES], FOR_STAFF)
        return navigation

    def convert(self, text: Text) -> Text:
        # Every page can use the addresses in links.md.
        if "links.md" in self.project.tree.sizes and (links := self.read("/links.md")):
            text = self.join(text, "", links)
        return super().convert(text)

    def div(self, attributes: Attributes, body: Text) -> New:
        name = attributes.kind
        if name in ("tab", "group-tab"):
            return self.tabs(body)
        if name not in CALLOUTS:
            return super().div(attributes, body)
        kind = CALLOUTS[name]
        default = "Hint" if name == "hint" else CALLOUT_TITLES.get(kind, name.capitalize())
        title, body = self.titled(body, default)
        if name in ("challenge", "discussion") and default.lower() not in title.lower():
            title = f"{default}: {title}"
        return self.callout(kind, title, body)

    def for_staff(self, body: Text) -> Text | str:
        """Notes for instructors gather in a lesson that stays unpublished."""
        if self.path in self.project.navigation.hidden:
            return self.apart(self.divs(body))
        project, notes = self.project, Carpentries(self.project, NOTES)
        if NOTES not in project.pages:
            project.pages[NOTES] = self.join("# Notes from the episodes")
            project.navigation.items.append(Item(NOTES, 0, SECTIONS["instructors"]))
        source = f"## [{basename(self.path)}]({notes.path_to(self.path)}), line {self.at.line}"
        project.pages[NOTES] = self.join(
            project.pages[NOTES], self.apart(source, notes.convert(body))
        )
        return self.warn(f"This note for instructors is moved to {NOTES}, which stays unpublished.")
