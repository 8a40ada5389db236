"""Reading a folder of another tool's, and what a learner would see of it."""

import re
from html import unescape

from courses.labels import fill_labels
from formats.folders.reading import read_folder
from formats.folders.tree import tree_of
from markup.lessons import parse_lesson
from tests.authoring.files.folders import as_bytes

MARKERS = {
    "mkdocs": ({"mkdocs.yml": "plugins: [macros]"}, "docs/a.md"),
    "mdbook": ({"book.toml": "", "src/SUMMARY.md": "- [A](a.md)"}, "src/a.md"),
    "carpentries": ({"config.yaml": "carpentry: swc"}, "episodes/a.md"),
    "myst": ({"_toc.yml": "root: a"}, "a.md"),
    "quarto": ({"_quarto.yml": "book: {chapters: [a.qmd]}"}, "a.qmd"),
    "docusaurus": ({"docusaurus.config.js": ""}, "docs/a.md"),
    "mdx": ({"_toctree.yml": "- local: a"}, "a.mdx"),
}


class Course:
    def __init__(self, files):
        self.folder = read_folder(tree_of("tea", as_bytes(files)))
        self.lessons = {x.path: x for x in self.folder.state.lessons.values()}
        self.warnings = [str(finding) for finding in sorted(self.folder.findings)]

    @property
    def outline(self):
        state = self.folder.state
        return [
            (state.modules[key].title, [state.lessons[pk].slug for pk in members])
            for key, members in state.lessons_by_module().items()
        ]

    @property
    def source(self):
        return next(iter(self.lessons.values())).source

    @property
    def document(self):
        document = parse_lesson(self.source)
        assert not document.errors
        return document

    @property
    def html(self):
        return fill_labels("".join(part for part in self.document.parts if isinstance(part, str)))

    @property
    def text(self):
        return " ".join(unescape(re.sub(r"<[^<>]*>", "", self.html)).split())

    @property
    def folded(self):
        """The text of each block that starts folded."""
        folds = re.findall(r"(?s)<details(?![^<>]* open)[^<>]*>(.*?)</details>", self.html)
        return [" ".join(re.sub(r"<[^<>]*>", " ", fold).split()) for fold in folds]

    @property
    def targets(self):
        return [link.target for link in self.document.links]


def page(tool, text, others=()):
    """A course of one page."""
    files, path = MARKERS[tool]
    return Course(files | {path: text} | dict(others))
