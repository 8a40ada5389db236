"""Questions as HTML. Without `show_key`, nothing that tells the key reaches a template."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.template.loader import get_template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from markup.document import BLANK
from quizzes.attempts import answers_of
from quizzes.models import Answer, Attempt
from quizzes.readiness import topic_of
from quizzes.sheets import MAX_BLANK_LENGTH


def question_html(
    answer: Answer, number: int, *, closed: bool = False, show_key: bool = False, exam: bool = False
) -> SafeString:
    """One question, whose inputs join the form `p-quiz` until it is `closed`."""
    question = answer.version.content
    context: dict[str, Any] = {
        "position": str(answer.position),
        "number": str(number),
        "prompt": _prompt(answer, closed),
        "kind": "checkbox" if len(question.key) > 1 else "radio",
        "choices": [_choice(answer, place, show_key) for place in range(len(answer.order))],
        "closed": closed,
        "touched": bool(answer.picked or answer.flagged),
        "exam": exam,
        "flagged": answer.flagged,
    }
    if show_key:
        context["key"] = {
            "verdict": _verdict(answer),
            "tone": "" if answer.voided else "good" if answer.right else "bad",
            "blanks": () if answer.right else question.blanks,
            "explanation": mark_safe(question.explanation_html),
            # A regrade marks by the corrected key, while the attempt keeps its own wording.
            "regraded": bool(answer.order) and answer.right != (set(answer.picked) == question.key),
        }
    return mark_safe(get_template("quizzes/question.html").render(context))


def _verdict(answer: Answer) -> str:
    if answer.voided:
        return "Not counted"
    return "Right" if answer.right else "Wrong" if answer.picked else "Not answered"


def _choice(answer: Answer, place: int, show_key: bool) -> dict[str, Any]:
    index = answer.order[place]
    choice = answer.version.content.choices[index]
    return {
        "value": str(place),
        "html": mark_safe(choice.html),
        "picked": index in answer.picked,
        "right": show_key and choice.right,
        "feedback": show_key and mark_safe(choice.feedback_html),
    }


def _prompt(answer: Answer, closed: bool) -> SafeString:
    start, *rest = answer.version.content.prompt_html.split(BLANK)
    for index, after in enumerate(rest):
        start += format_html(
            '<input type="text" form="p-quiz" name="q{}" value="{}" aria-label="Blank {}"'
            ' maxlength="{}" autocomplete="off" autocapitalize="off" spellcheck="false"{}>',
            answer.position,
            answer.picked[index] if index < len(answer.picked) else "",
            index + 1,
            MAX_BLANK_LENGTH,
            " disabled" if closed else "",
        )
        start += after
    return mark_safe(start)


def attempt_html(attempt: Attempt, show_key: bool) -> SafeString:
    """A whole attempt, in the wording and order that the learner saw."""
    return mark_safe(
        "".join(
            question_html(answer, number, closed=True, show_key=show_key)
            for number, answer in enumerate(answers_of(attempt), start=1)
        )
    )


def scores_by_topic(
    answers: Sequence[Answer], topics: dict[str, float], lesson_topic: str, *, show_key: bool
) -> list[tuple[str, int, int]]:
    """Return (topic, right, total) rows, or none where they would give marks away."""
    marks = defaultdict(list)
    for answer in answers:
        section = answer.version.section
        if not answer.voided:
            marks[topic_of(topics, section, lesson_topic) or section or "Other"].append(
                answer.right
            )
    if len(marks) < 2 or (not show_key and min(map(len, marks.values())) < 3):
        return []
    return [(topic, sum(right), len(right)) for topic, right in marks.items()]
