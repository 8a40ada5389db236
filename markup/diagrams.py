"""Mermaid diagrams, drawn once as an image. An SVG inside <img> can run no script."""

from functools import lru_cache
from urllib.parse import quote

from markup.code import code_block


@lru_cache(maxsize=128)
def draw(source: str) -> str:
    """A figure with its text alternative. A ValueError says what is wrong with the source."""
    import mmdr

    svg = mmdr.render(source).svg()
    return (
        f'<figure class="diagram"><img alt="Diagram" src="data:image/svg+xml,{quote(svg)}">'
        f"<details><summary>Diagram as text</summary>{code_block(source)}</details></figure>"
    )
