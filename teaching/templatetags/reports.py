"""One way to write each kind of figure."""

import html
from datetime import datetime
from fractions import Fraction

from django import template
from django.template.defaultfilters import truncatechars
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeString

from courses.labels import fill_labels
from courses.progress import progress_percent
from learning.models import ProblemReport
from markup.document import BLANK, Question
from quizzes.kinds import kind_of
from quizzes.kinds.base import Pick
from quizzes.models import Answer, QuestionVersion
from quizzes.scores import percent
from teaching.reports.learners import score_text

register = template.Library()
register.filter("percent_of", progress_percent)
register.filter("labelled", fill_labels)


@register.filter
def score(value: Fraction | float | None) -> str:
    if value is None:
        return "–"
    return f"{percent(value) if isinstance(value, Fraction) else score_text(value)}%"


@register.filter
def moment(value: datetime | None) -> str:
    """In the reader's time zone, which it names."""
    if value is None:
        return "–"
    local = timezone.localtime(value)
    return f"{local.day} {local:%B %Y, %H:%M %Z}"


@register.filter
def gist(question: Question) -> str:
    """The start of a question, as plain text."""
    text = html.unescape(strip_tags(with_gaps(question)))
    return truncatechars(" ".join(text.split()), 130)


@register.filter
def key_of(question: Question) -> str:
    return ", ".join(f"“{text}”" for text in kind_of(question).key_in_words)


@register.filter
def about(reports: list[ProblemReport], version: QuestionVersion) -> list[ProblemReport]:
    return [r for r in reports if r.version and r.version.question_id == version.question_id]


@register.filter
def acceptable(answer: Answer) -> list[Pick]:
    """What was typed and is not right."""
    kind = kind_of(answer.keyed)
    marks = kind.part_marks(answer.response, answer.accepted)
    picks = kind.picks(answer.response) if kind.takes_text else []
    return [pick for pick in picks if marks[pick.part] < 1]


@register.filter
def with_gaps(question: Question) -> SafeString:
    return fill_labels(question.prompt_html.replace(BLANK, "______"))
