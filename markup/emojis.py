"""GitHub's short codes, such as :tada:."""

import re

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from markup.anchors import slug

SHORT_CODE = re.compile(r"(?<![^\W_]):[a-z0-9_+-]{1,60}:(?![^\W_])")


def short_code(state: StateInline, silent: bool) -> bool:
    found = SHORT_CODE.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    from emoji import emojize  # its table is slow to load, and most lessons have no use for it

    character = emojize(found[0], language="alias")
    if character == found[0]:
        return False
    if not silent:
        token = state.push("emoji", "", 0)
        token.content, token.markup = character, found[0]
    state.pos = found.end()
    return True


def anchor_heading(opening: Token, inline: Token) -> None:
    """On GitHub, the anchor of `## :tada: Done` is #tada-done."""
    children = [c for c in inline.children or [] if c.type in ("text", "code_inline", "emoji")]
    if any(child.type == "emoji" for child in children):
        words = (child.markup if child.type == "emoji" else child.content for child in children)
        opening.attrs.setdefault("id", slug("".join(words)))
