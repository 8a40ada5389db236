"""A question as a <quiz> block, for those that come from a bank."""

from dataclasses import replace
from textwrap import indent

from markup.document import Choice, Question
from markup.quiz import QuestionError
from markup.quiz.reading import read_question
from markup.quiz.shuffling import keeps_order
from markup.quiz.tag_settings import write_tag


def write_question(question: Question) -> str:
    """A <quiz> block that reads back as this question, ending in a newline.

    The fields are Markdown. A QuestionError says why they cannot be written.
    """
    if keeps_order(question):  # its wording says so already
        question = replace(question, keep_order=False)
    lines = [question.prompt]
    items = LISTS[question.kind](question) if question.kind in LISTS else []
    if items and ("\n" in question.prompt or question.kind != "choice"):
        lines.append("")
    lines += items
    if question.explanation:
        rule = [] if question.kind == "choice" else ["---"]
        lines += ["", *rule, question.explanation]
    tag, text = write_tag(question), "\n".join(["", *lines, ""])
    if read_question(text, tag[len("<quiz") : -1]).question != _as_written(question):
        raise QuestionError("Its text would be read as part of the <quiz> syntax.")
    return f"{tag}{text}</quiz>\n"


def _as_written(question: Question) -> Question:
    return replace(
        question,
        choices=tuple(replace(each, html="", feedback_html="") for each in question.choices),
        stems=tuple(replace(each, html="") for each in question.stems),
        prompt_html="",
        explanation_html="",
        section="",
        direction="ltr",
        line=0,
    )


def _item(mark: str, text: str) -> str:
    return f"{mark} {indent(text, '   ' if mark[0].isdigit() else '  ').lstrip(' ')}"


def _box(choice: Choice) -> str:
    if choice.credit is not None:
        return f"{choice.credit:.10g}%"
    return "x" if choice.right else " "


def _choices(question: Question) -> list[str]:
    lines = []
    for choice in question.choices:
        lines.append(_item(f"- [{_box(choice)}]", choice.text))
        if choice.feedback:
            lines += [f"> {line}" if line else ">" for line in choice.feedback.split("\n")]
    return lines


def _pairs(question: Question) -> list[str]:
    partners = [choice.text for choice in question.choices]
    pairs = []
    for stem in question.stems:
        gap = "\n" if "\n" in stem.text else " "  # nothing may follow a closing fence
        pairs.append(f"{stem.text}{gap}-> {partners[stem.partner]}")
    used = {stem.partner for stem in question.stems}
    spares = [f"-> {text}" for index, text in enumerate(partners) if index not in used]
    return [_item("-", text) for text in pairs + spares]


def _steps(question: Question) -> list[str]:
    return [_item(f"{n}.", choice.text) for n, choice in enumerate(question.choices, start=1)]


# The other kinds have no list, since their blanks stand in the prompt.
LISTS = {"choice": _choices, "matching": _pairs, "ordering": _steps}
