"""A lesson's body as plain HTML, for use outside the site. Nothing in it tells a key."""

from markup.code import code_block
from markup.document import BLANK, Activity, Document, Playground, Question


def body_html(document: Document) -> str:
    return "".join(map(_part, document.parts))


def _part(part: str | Question | Activity) -> str:
    if isinstance(part, Playground):
        return code_block(part.source.rstrip(), "yaml")
    if isinstance(part, Activity):
        return f"<p>This {part.kind} works only on the site.</p>\n"  # its source has the solution
    return _question(part) if isinstance(part, Question) else part


def _question(question: Question) -> str:
    name = f"question-{question.line}"
    prompt = question.prompt_html.replace(BLANK, f'<input name="{name}" aria-label="Answer">')
    kind = "checkbox" if len(question.key) > 1 else "radio"
    choices = [choice.html for choice in question.choices]
    # Authors tend to write the right choice first.
    labels = [
        f'<div><label><input type="{kind}" name="{name}"> {choice}</label></div>\n'
        for choice in (choices if question.keep_order else sorted(choices))
    ]
    return f"<fieldset>\n<legend>{prompt}</legend>\n{''.join(labels)}</fieldset>\n"
