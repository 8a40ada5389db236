"""Which tool a folder, or a page without one, was written for."""

import re
from typing import NamedTuple

from formats.folders.tree import Tree
from formats.tools.carpentries import Carpentries
from formats.tools.docusaurus import Docusaurus
from formats.tools.mdbook import MdBook
from formats.tools.mdx import Mdx
from formats.tools.mkdocs import MkDocs
from formats.tools.myst import Myst
from formats.tools.navigation import PAGE_SUFFIXES, Navigation, read_front_keys
from formats.tools.page import Page
from formats.tools.quarto import Quarto
from formats.tools.scanning import find_blocks
from formats.tools.summary import add_summary
from formats.tools.text import Text
from markup.yaml_nodes import text_of

TOOLS: list[type[Page]] = [MkDocs, MdBook, Carpentries, Myst, Quarto, Docusaurus, Mdx]
CONVERTED = "converted_from"  # the key in a lesson's front matter that names its tool
MYST = re.compile(r"\{(?:code-cell|code-block|figure|image|note|tip|warning|admonition|index)\}")


class Marker(NamedTuple):
    """A file that shows a folder to be a tool's. The likeliest sorts first."""

    depth: int
    is_translation: bool
    rank: int
    path: str


def find_tool(tree: Tree) -> tuple[type[Page] | None, Navigation]:
    found = [
        Marker(path.count("/"), "/en/" not in f"/{path}", rank, path)
        for rank, tool in enumerate(TOOLS)
        for path in filter(re.compile(tool.marker).fullmatch, tree.sizes)
    ]
    for marker in sorted(found)[:20]:
        tool, path = TOOLS[marker.rank], marker.path
        if _speaks_for(tree, path) and (navigation := tool.read_navigation(tree, path)):
            return tool, navigation
    return None, add_summary(tree, Navigation())


def _speaks_for(tree: Tree, marker: str) -> bool:
    """A marker in a subfolder may belong to an example within the course."""
    top, slash, _ = marker.partition("/")
    if not slash:
        return True
    pages = [path for path in tree.sizes if path.endswith(PAGE_SUFFIXES) and path != "README.md"]
    return 2 * sum(path.startswith(f"{top}/") for path in pages) > len(pages)


def tool_of_page(path: str, source: str) -> type[Page] | None:
    """Without a marker, only a suffix or a MyST directive leaves no doubt."""
    if is_converted(source):
        return None
    if path.lower().endswith(".mdx"):
        return Mdx
    blocks = find_blocks(Text.of_file(path, source)) if MYST.search(source) else []
    return Myst if any(MYST.match(block.info) for block in blocks) else None


def is_converted(source: str) -> bool:
    return CONVERTED in source and bool(text_of(read_front_keys(source).get(CONVERTED)))
