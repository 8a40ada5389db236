"""The few words that Parley adds to a lesson. Stored HTML holds only their names.

`courses.labels` puts in the words, in each reader's language.
"""

from markdown_it.token import Token


def gettext_noop(words: str) -> str:
    """Mark words for the catalogues, as Django's function of this name does."""
    return words


# By the kind of a callout that has no title. Any other kind is its author's own word.
CALLOUT_TITLES = {
    "abstract": gettext_noop("Abstract"),
    "answer": gettext_noop("Answer"),
    "attention": gettext_noop("Attention"),
    "bug": gettext_noop("Bug"),
    "caution": gettext_noop("Caution"),
    "challenge": gettext_noop("Challenge"),
    "danger": gettext_noop("Danger"),
    "discussion": gettext_noop("Discussion"),
    "error": gettext_noop("Error"),
    "example": gettext_noop("Example"),
    "exercise": gettext_noop("Exercise"),
    "failure": gettext_noop("Failure"),
    "hint": gettext_noop("Hint"),
    "important": gettext_noop("Important"),
    "info": gettext_noop("Info"),
    "keypoints": gettext_noop("Key points"),
    "note": gettext_noop("Note"),
    "objectives": gettext_noop("Objectives"),
    "prereq": gettext_noop("Prerequisites"),
    "question": gettext_noop("Question"),
    "questions": gettext_noop("Questions"),
    "quote": gettext_noop("Quote"),
    "seealso": gettext_noop("See also"),
    "solution": gettext_noop("Solution"),
    "spoiler": gettext_noop("Spoiler"),
    "success": gettext_noop("Success"),
    "summary": gettext_noop("Summary"),
    "tip": gettext_noop("Tip"),
    "warning": gettext_noop("Warning"),
    **dict.fromkeys(["details", "dropdown", "toggle"], gettext_noop("Details")),
}
LABELS = CALLOUT_TITLES | {
    "back": gettext_noop("Back to the text"),
    "diagram": gettext_noop("Diagram as text"),
    "ticked": gettext_noop("Done"),
    "unticked": gettext_noop("Not done"),
}


def label_html(name: str) -> str:
    return f'<span data-label="{name}"></span>'


def title_tokens(kind: str, title: str, tag: str, line: int) -> list[Token]:
    """A callout's title: the author's Markdown, or else the word for its kind."""
    if not title and kind in CALLOUT_TITLES:
        words = Token("label", "", 0, content=kind)
    else:
        title = title or kind.replace("-", " ").capitalize()
        words = Token("inline", "", 0, map=[line, line + 1], content=title, children=[])
    opening = Token("title_open", tag, 1, {"class": "callout-title"})
    return [opening, words, Token("title_close", tag, -1, block=True)]
