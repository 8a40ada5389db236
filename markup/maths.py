"""Formulas: finding them between dollar signs, and typesetting them as MathML."""

import re
from functools import lru_cache

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML

from markup.limits import MAX_FORMULA

# As on GitHub, a single $ hugs its formula and touches no word, so prices stay text.
INLINE = re.compile(
    r"\$\$(?P<display>(?:[^$`\\]|\\.|\$(?!\$))++)\$\$"
    r"|\$`(?P<quoted>[^`]++)`\$"
    r"|(?<![A-Za-z0-9$])\$(?!\s)(?P<plain>(?:[^$`\\]|\\.)++)(?<!\s)\$(?![A-Za-z0-9])",
    re.S,
)
CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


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
    if not state.src.startswith("$$", state.bMarks[start] + state.tShift[start]):
        return False
    for line in range(start, min(end, start + 100)):
        text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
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
    try:
        mathml = CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise ValueError(str(error)) from None
    mathml = re.sub(r' style="[^"]*"', "", mathml)
    return f'<span class="maths" tabindex="0">{mathml}</span>' if display else mathml
