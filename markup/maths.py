"""Formulas: finding them between dollar signs, and typesetting them as MathML."""

import re
from functools import lru_cache

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML

from markup.limits import MAX_FORMULA, MAX_NESTING
from markup.pieces import attributes_in, opening_tag
from markup.source import line_at

# As on GitHub, a single $ hugs its formula and touches no word, so prices stay text.
INLINE = re.compile(
    r"\$\$(?P<display>(?:[^$`\\]|\\.|\$(?!\$))++)\$\$"
    r"|\$`(?P<quoted>[^`]++)`\$"
    r"|(?<![A-Za-z0-9$])\$(?!\s)(?P<plain>(?:[^$`\\]|\\.)++)(?<!\s)\$(?![A-Za-z0-9])",
    re.S,
)
GROUPING = re.compile(r"\\(?:left|begin|right|end)\b|\\.|[{}]")
MACRO = re.compile(r"\\(?:[gex]?def|let|(?:new|renew|provide)command)(?![a-zA-Z])")
TAG = re.compile(r'<(\w+)((?: [\w-]+="[^"]*")+)>')
# Pages allow no style attribute, so the converter's styles become classes of static/parley.css.
STYLES = {
    "text-align:left": "m-left",
    "text-align:right": "m-right",
    "padding-left:0;": "m-tight-left",
    "padding-right:0;": "m-tight-right",
    "padding-left:1em": "m-indent",
    "width:100%": "m-full",
    "width:50%": "m-half",
    "border-top:": "m-rule-top",
    "border-bottom:": "m-rule-bottom",
    "border-left:": "m-rule-left",
    "border-right:": "m-rule-right",
    "border:": "m-box",
}
# What MathJax takes and the converter does not, as the nearest thing that it does take.
COMMANDS = {
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    **dict.fromkeys(["mbox", "hbox", "textnormal"], r"\text{#1}"),
}
ENVIRONMENTS = {
    "split": "aligned",
    "eqnarray": "aligned",
    "eqnarray*": "aligned",
    "smallmatrix": "matrix",
}
ENVIRONMENT = re.compile(r"(\\(?:begin|end)\s*\{)([a-z*]+)")
ROW_GAP = re.compile(r"(?<=\\\\)\[-?[\d.]+ ?(?:pt|em|ex|mm|cm|in)\]")  # it would be printed
CONVERTER = LatexToMathML(macros=COMMANDS, fancy_error=False, allow_unreliable_rendering=True)


def inline_maths(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "$":
        return False
    match = INLINE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content = match["display"] or match["quoted"] or match["plain"]
        token.markup = "$$" if match["display"] else "$"
    state.pos = match.end()
    return True


def block_maths(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take $$ … $$ on lines of its own, before a line such as `+ x` is read as a list."""
    if not line_at(state, start).startswith("$$"):
        return False
    for line in range(start, min(end, start + 100)):
        text = line_at(state, line).rstrip()
        if not text or state.sCount[line] < state.blkIndent or text.startswith(("```", "<quiz")):
            return False
        if "$$" in (text[2:] if line == start else text):
            break
    source = state.getLines(start, line + 1, state.blkIndent, False).strip()
    match = INLINE.fullmatch(source)
    if not match or not match["display"] or state.is_code_block(start):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup, token.map = match["display"], "$$", [start, line + 1]
        state.line = line + 1
    return True


@lru_cache(maxsize=1024)
def typeset(latex: str, display: bool) -> str:
    """MathML for a formula. A ValueError says what is wrong with it."""
    if len(latex) > MAX_FORMULA:
        raise ValueError(f"it is longer than {MAX_FORMULA:,} characters")
    _check_depth(latex)
    latex = ROW_GAP.sub("", latex)
    latex = ENVIRONMENT.sub(lambda match: match[1] + ENVIRONMENTS.get(match[2], match[2]), latex)
    try:
        mathml = CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise ValueError(str(error).partition(": ")[2] or str(error)) from None
    mathml = TAG.sub(_restyle, mathml)
    return f'<span class="maths" tabindex="0">{mathml}</span>' if display else mathml


def _check_depth(latex: str) -> None:
    """The converter recurses without a limit, and would take the whole process down."""
    if MACRO.search(latex):
        raise ValueError("it defines a macro")
    depth = 0
    for mark in GROUPING.findall(latex):
        if mark in ("{", r"\left", r"\begin"):
            depth += 1
        elif depth and mark in ("}", r"\right", r"\end"):
            depth -= 1
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} deep")


def _restyle(tag: re.Match[str]) -> str:
    attrs = attributes_in(tag[2])
    attrs.pop("id", None)  # a \label could take an id of the page
    style = attrs.pop("style", "").replace(" ", "") + ";"
    if colour := re.search(r"(?<!-)color:(#\w+)", style):
        attrs["mathcolor"] = colour[1]
    if classes := [name for rule, name in STYLES.items() if rule in style]:
        attrs["class"] = " ".join([*attrs.get("class", "").split(), *classes])
    return opening_tag(tag[1], attrs)
