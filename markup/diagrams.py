"""Mermaid diagrams, drawn once as an image. An SVG inside <img> can run no script."""

import json
import re
import subprocess
import sys
from functools import lru_cache
from html import escape, unescape
from urllib.parse import quote

from markup.code import code_block
from markup.labels import label_html
from markup.limits import MAX_DIAGRAM

SETTINGS = {
    "theme": "default",
    "look": "classic",
    "flowchart": {"wrappingWidth": 320, "minNodeWidth": 40},  # keeps long names in one piece
    "sequence": {
        "mirrorActors": False,
        "height": 45,
        "width": 90,
        "actorMargin": 20,
        "diagramMarginX": 8,
    },
    "themeVariables": {
        "fontFamily": "arial, sans-serif",
        **dict.fromkeys(["mainBkg", "actorBkg", "labelBoxBkgColor"], "#eef2fc"),
        **dict.fromkeys(["nodeBorder", "actorBorder", "labelBoxBorderColor"], "#2452c4"),
        **dict.fromkeys(["clusterBkg", "noteBkgColor"], "#f5f6f8"),
        **dict.fromkeys(["clusterBorder", "noteBorderColor", "actorLineColor"], "#9ea5b4"),
        "edgeLabelBackground": "#ffffff",
        **{"pie1": "#7f9fee", "pie2": "#e8bd66", "pie3": "#74d09a", "pie4": "#ff9c94"},
    },
}
# Without this an arrow runs through its own label.
HALO = (
    "text[data-merman-source-classes*=edgeLabel]"
    "{stroke:#fff;stroke-width:6px;stroke-linejoin:round;paint-order:stroke}"
)
# The library bounds its own work on these. A Gantt chart of a million days keeps it busy for
# good, so the rarer kinds are drawn in a process that can be stopped.
BOUNDED = re.compile(r"\s*(?:flowchart|graph|sequenceDiagram)\b")
DRAW_APART = """
import resource, sys, mmdr
resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
try:
    sys.stdout.write(mmdr.render(sys.stdin.read()).svg())
except ValueError as error:
    sys.exit(str(error))
"""
PATIENCE = 30  # seconds by the clock, since a busy machine must not cost a lesson its diagram
LONGEST_ALT = 300


def draw(source: str) -> str:
    """A figure with its text alternative. A ValueError says what is wrong with the source."""
    if len(source) > MAX_DIAGRAM:
        raise ValueError(f"it is longer than {MAX_DIAGRAM:,} characters")
    return _figure(source)


@lru_cache(maxsize=128)
def _figure(source: str) -> str:
    svg = _svg(f"{source}\n%%{{init: {json.dumps(SETTINGS)}}}%%")
    svg = svg.replace("</style>", f"{HALO}</style>", 1)
    box = re.search(r'viewBox="\S+ \S+ ([\d.]+) ([\d.]+)"', svg)
    if not box:
        raise ValueError("it is empty")
    width, height = (max(1, round(float(side))) for side in box.groups())
    # Only these need escaping in an address, and the rest compresses better as it is.
    address = quote(_trim(svg), safe=" !$'()*+,/:;=?@[]{|}")
    # Too wide for a phone, a diagram shrinks only as far as it stays legible, then scrolls.
    size = min(width // 300, 5)
    return (
        f'<figure class="diagram"><div class="size-{size}" tabindex="0">'
        f'<img alt="{escape(_describe(svg))}" width="{width}" height="{height}"'
        f' src="data:image/svg+xml,{address}"></div>'
        f"<details><summary>{label_html('diagram')}</summary>{code_block(source)}</details>"
        "</figure>"
    )


def _svg(source: str) -> str:
    if BOUNDED.match(source):
        import mmdr

        return mmdr.render(source).svg()
    command = [sys.executable, "-I", "-X", "utf8", "-c", DRAW_APART]
    try:
        done = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise ValueError("it takes too long to draw") from None
    if done.returncode:
        raise ValueError(done.stderr.strip().rpartition("\n")[2] or "it takes too long to draw")
    return done.stdout


def _trim(svg: str) -> str:
    """Drop what the picture does not use, which is half of a small diagram."""
    used = set(re.findall(r"url\(#([^)]+)\)", svg))
    svg = re.sub(
        r'<marker [^>]*?\bid="([^"]+)".*?</marker>', lambda m: m[0] if m[1] in used else "", svg
    )
    svg = re.sub(r' data-(?:points|id|et|edge)="[^"]*"', "", svg)
    return re.sub(r' (?:d|transform|x|y|width|height|points)="[^"]*"', _round, svg)


def _round(attribute: re.Match[str]) -> str:
    return re.sub(r"(\.\d{3})\d+", r"\1", attribute[0])


def _describe(svg: str) -> str:
    """The author's accTitle and accDescr, or else the diagram's labels."""
    found = re.findall(r'<(?:title|desc) id="chart-[^>]*>([^<]+)<', svg)
    if found:
        return unescape(". ".join(text.strip().rstrip(".") for text in found))
    texts = re.findall(r"<text\b.*?</text>", svg)
    labels = (" ".join(unescape(re.sub("<[^>]*>", " ", text)).split()) for text in texts)
    words = ", ".join(dict.fromkeys(filter(None, labels)))
    return words if len(words) <= LONGEST_ALT else f"{words[:LONGEST_ALT]}…"
