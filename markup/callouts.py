"""GitHub's alerts, and the blocks of MkDocs: `!!!` and `???` callouts and `===` tabs."""

import re
from dataclasses import dataclass, field

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from markup.labels import title_tokens
from markup.source import line_at

OPENING = re.compile(
    r'(?P<marker>!!!|\?\?\?\+?) +(?P<kind>\w[\w-]*+)(?P<rest>.*)|===[!+]{0,2} +"(?P<tab>.+)"\s*'
)
# The many kinds of GitHub and MkDocs share four looks. Any other kind is a note.
LOOKS = {
    **dict.fromkeys(["tip", "hint", "success", "check", "done", "keypoints"], "tip"),
    **dict.fromkeys(["warning", "attention"], "caution"),
    **dict.fromkeys(["caution", "danger", "error", "failure", "fail", "bug"], "danger"),
}
CLASSES = {"callout", "callout-title", "tab-set", "tab"} | {
    f"callout-{look}" for look in ["note", *LOOKS.values()]
}


def callout_class(kind: str) -> str:
    return f"callout callout-{LOOKS.get(kind.lower(), 'note')}"


def indented_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An opening line, then Markdown indented by four spaces."""
    match = OPENING.fullmatch(line_at(state, start))
    if not match or state.is_code_block(start):
        return False
    if silent:
        return True
    indent = state.sCount[start] + 4
    stop = start + 1
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] >= indent):
        stop += 1

    folds = match["marker"] != "!!!"
    tag = "details" if folds else "div"
    opening = state.push("tab_open" if match["tab"] else "callout_open", tag, 1)
    opening.attrs["class"] = "tab" if match["tab"] else callout_class(match["kind"])
    if match["marker"] == "???+":
        opening.attrs["open"] = ""
    title = match["tab"] or _title(match["rest"])
    if title != "" or folds:  # `!!! note ""` asks for no title
        kind = (match["kind"] or "").lower()
        state.tokens += title_tokens(kind, title or "", "summary" if folds else "p", start)

    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, stop
    state.md.block.tokenize(state, start + 1, stop)
    state.blkIndent, state.lineMax = outer
    state.push("tab_close" if match["tab"] else "callout_close", tag, -1)
    state.line = stop
    return True


def _title(rest: str) -> str | None:
    """The title that follows a callout's kind, if the author gives one."""
    rest = rest.strip()
    if quoted := re.fullmatch(r'[\w -]*"(.*)"', rest):
        return quoted[1]
    return None if rest in ("", "inline", "inline end") else rest


@dataclass
class TabSet:
    name: str
    wrapper: Token
    tabs: list[Token] = field(default_factory=list)
    hides_question: bool = False

    def finish(self) -> None:
        """The <details> share a name, so the browser opens one at a time."""
        if self.hides_question:
            # A learner would submit without having seen it, so these tabs all stand open.
            self.wrapper.attrs = {}
            for tab in self.tabs:
                tab.attrs = {"open": ""}
            return
        self.tabs[0].attrs["open"] = ""
        for tab in self.tabs:
            tab.attrs["name"] = self.name


def group_tabs(tokens: list[Token], name: str) -> list[Token]:
    """Wrap each run of tabs."""
    grouped: list[Token] = []
    around: list[TabSet] = []
    kinds = ["", *(token.type for token in tokens), ""]
    for index, token in enumerate(tokens):
        before, after = kinds[index], kinds[index + 2]
        if token.type == "tab_open":
            if before != "tab_close":
                grouped.append(Token("tabs_open", "div", 1, {"class": "tab-set"}))
                around.append(TabSet(f"{name}-{index}", grouped[-1]))
            around[-1].tabs.append(token)
        elif token.type == "quiz":
            for tab_set in around:
                tab_set.hides_question = len(tab_set.tabs) > 1
        grouped.append(token)
        if token.type == "tab_close" and after != "tab_open":
            grouped.append(Token("tabs_close", "div", -1))
            around.pop().finish()
    return grouped
