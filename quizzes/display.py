"""Questions as HTML. Without `show_key`, nothing in it tells the key.

A template would cost a lesson page a fifth of its time. An author's text arrives here as safe HTML,
and a learner's goes through `format_html`.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from markup.document import BLANK
from quizzes.attempts import answers_of
from quizzes.grading import is_right
from quizzes.models import Answer, Attempt
from quizzes.readiness import topic_of
from quizzes.sheets import MAX_BLANK_LENGTH

# By whether a choice was picked, and whether it is right.
MARKS = {
    (True, True): ("good", "{whose} answer: right"),
    (True, False): ("bad", "{whose} answer: wrong"),
    (False, True): ("good", "The right answer"),
    (False, False): ("", ""),
}
REGRADED = (
    "The key was corrected after this attempt. The question’s mark follows the corrected key, "
    "while the notes on its choices are the ones that were shown at the time."
)


def question_html(
    answer: Answer,
    number: int | None,
    *,
    closed: bool = False,
    show_key: bool = False,
    exam: bool = False,
    whose: str = "Your",
) -> SafeString:
    """One question, whose inputs join the form `p-quiz` until it is `closed`."""
    question, position = answer.version.content, answer.position
    head = f"Question {number or ''}"
    if question.blanks or len(question.key) > 1:
        head += " · Fill in" if question.blanks else " · Choose all that apply"
    tone, verdict = _verdict(answer) if show_key else ("", "")
    if verdict:
        head += f' <strong class="badge {tone}">{verdict}</strong>'
    if question.blanks:
        text = _with_blanks(answer, closed)
        prompt, inputs = "", f'<div class="blanks" id="p-text{position}">{text}</div>'
    else:
        prompt, inputs = question.prompt_html, _choices(answer, closed, show_key, whose)
    end = _explanation(answer) if show_key else "" if closed else _controls(answer, exam)
    return mark_safe(
        f'<fieldset class="question {tone}" id="p-q{position}" data-position="{position}">'
        f'<legend><span class="question-head">{head}</span> {prompt}</legend>{inputs}{end}'
        "</fieldset>"
    )


def _verdict(answer: Answer) -> tuple[str, str]:
    if answer.voided:
        return "", "Not counted"
    if answer.right:
        return "good", "Right"
    return "bad", "Wrong" if answer.picked else "Not answered"


def _choices(answer: Answer, closed: bool, show_key: bool, whose: str) -> str:
    question, html = answer.version.content, []
    kind = "checkbox" if len(question.key) > 1 else "radio"
    for place, index in enumerate(answer.order):
        choice, picked = question.choices[index], index in answer.picked
        tone, words = MARKS[picked, choice.right] if show_key else ("", "")
        words = words.format(whose=whose) or (f"{whose} answer" if closed and picked else "")
        notes = (words and f"<strong>{words}</strong> ") + (choice.feedback_html * show_key)
        state = " checked" * picked + " disabled" * closed
        html.append(
            f'<div class="choice {tone}"><label><input type="{kind}" form="p-quiz"'
            f' name="q{answer.position}" value="{place}"{state}> <span>{choice.html}</span></label>'
            + (notes and f'<div class="feedback">{notes}</div>')
            + "</div>"
        )
    return "".join(html)


def _controls(answer: Answer, exam: bool) -> str:
    html = ""
    for name, filled in (("questions", answer.picked), ("flags", answer.flagged)):
        if filled:  # so that a plain form can take it back
            html += f'<input type="hidden" form="p-quiz" name="{name}" value="{answer.position}">'
    if exam:
        html += (
            f'<label class="flag"><input type="checkbox" form="p-quiz" name="flag{answer.position}"'
            f"{' checked' * answer.flagged}> Flag for review</label>"
        )
    return html


def _explanation(answer: Answer) -> str:
    question, html = answer.version.content, ""
    if question.blanks and not answer.right:
        blanks = format_html_join(", ", "<code>{}</code>", zip(question.blanks))
        html += f'<p class="explanation">Expected: {blanks}</p>'
    if answer.right != is_right(question, answer.picked):
        html += f'<p class="notice">{REGRADED}</p>'
    if question.explanation_html:
        html += f'<div class="explanation">{question.explanation_html}</div>'
    return html


def _with_blanks(answer: Answer, closed: bool) -> str:
    start, *rest = answer.version.content.prompt_html.split(BLANK)
    for index, after in enumerate(rest):
        start += format_html(
            '<input type="text" form="p-quiz" name="q{position}" value="{value}" maxlength="{most}"'
            ' aria-label="Blank {number}" aria-describedby="p-text{position}"'
            ' autocomplete="off" autocapitalize="off" spellcheck="false"{state}>',
            position=answer.position,
            value=answer.picked[index] if index < len(answer.picked) else "",
            most=MAX_BLANK_LENGTH,
            number=index + 1,
            state=" disabled" * closed,
        )
        start += after
    return start


def attempt_html(attempt: Attempt, show_key: bool, whose: str = "Your") -> SafeString:
    """A whole attempt, in the wording and order that the learner saw."""
    return mark_safe(
        "".join(
            question_html(answer, number, closed=True, show_key=show_key, whose=whose)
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
    too_small = len(marks) > 1 and min(map(len, marks.values())) < 3
    if list(marks) == ["Other"] or (too_small and not show_key):
        return []
    return [(topic, sum(right), len(right)) for topic, right in marks.items()]
