"""Whether a lesson's quiz settings do what their author meant."""

import re
from collections.abc import Iterator

from markup.document import Document, Problem, QuizRules
from markup.front import QUIZ_KEYS, Head

# Front matter that is not at the top, or has lost a rule, reads as prose.
LATE_SETTINGS = re.compile(
    r"^---\n(?:\w+:.*\n){0,5}(?:draft|require|quiz):"
    rf"|^quiz:\s*\{{?\s*(?:{'|'.join(QUIZ_KEYS)}):",
    re.M,
)


def drawn_count(rules: QuizRules, sections: dict[str, int]) -> int:
    """How many questions an attempt has, given how many stand under each heading."""
    if isinstance(rules.draw, dict):
        return sum(min(count, rules.draw.get(name, count)) for name, count in sections.items())
    return min(sum(sections.values()), rules.draw or sum(sections.values()))


def check_rules(document: Document, head: Head) -> list[Problem]:
    """A setting that misses its quiz is an error, since an exam would open with its key."""
    problems = [*_check_placing(document, head), *_check_draw(document, head)]
    if document.questions:
        problems += head.strays
    elif "quiz" in document.front.require:
        message = "`require: quiz` needs a question to pass. Add one, or remove this."
        problems.append(Problem(head.lines["require"], message))
    return problems


def _check_placing(document: Document, head: Head) -> Iterator[Problem]:
    shown = [code.text for code in document.code] + [each.prompt for each in document.questions]
    found = LATE_SETTINGS.search(head.body)
    if found and not any(found[0] in text for text in shown):
        line = head.body_line + head.body.count("\n", 0, found.start())
        message = (
            "These settings have no effect here. Move them to the very top, between --- lines."
        )
        yield Problem(line, message, error=bool(document.questions))


def _check_draw(document: Document, head: Head) -> Iterator[Problem]:
    draw, counts = document.front.quiz.draw, document.question_sections
    line, total = head.lines.get("draw", 1), len(document.questions)
    if isinstance(draw, int) and draw > total:
        yield Problem(line, f"`draw` asks for {draw} questions, but the lesson has {total}.")
    if not isinstance(draw, dict):
        return
    headings = {heading.text for heading in document.headings if heading.level == 2}
    for name, wanted in draw.items():
        there = counts.get(name, 0)
        if name not in headings:
            yield Problem(line, f"`draw` names “{name}”, but there is no heading “## {name}”.")
        elif wanted > there:
            message = f"`draw` asks for {wanted} questions under “{name}”, which has {there}."
            yield Problem(line, message)
    for name in sorted(counts.keys() - draw.keys()):
        place = f"under “{name}”" if name else "above the first second-level heading"
        message = f"`draw` gives no number for the questions {place}, so all of them are asked."
        yield Problem(line, message, error=False)
