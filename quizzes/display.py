"""Questions as HTML. Without `show_key`, nothing in it tells the key."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from courses.cache import rendered_once
from courses.labels import fill_labels
from markup.document import Question
from quizzes.kinds import key_changed, kind_of
from quizzes.kinds.base import Response, Shown
from quizzes.models import Answer, Attempt
from quizzes.readiness import topic_of
from quizzes.scores import points

# With fewer questions than this, a topic's score would give their marks away.
SMALL_TOPIC = 3


def question_html(
    answer: Answer,
    number: int | None,
    *,
    closed: bool = False,
    show_key: bool = False,
    exam: bool = False,
    own: bool = True,
    report_url: str = "",
) -> SafeString:
    """One question, whose inputs join the form `p-quiz` until it is `closed`."""
    return _question_html(
        answer.keyed if show_key else answer.version.content,
        answer.order,
        answer.response,
        _mark_of(answer) if show_key else None,
        flagged=answer.flagged,
        position=str(answer.position),
        number=str(number or ""),
        closed=closed,
        exam=exam,
        own=own,
        report_url=report_url and f"{report_url}?question={answer.version_id}",
    )


class Mark(NamedTuple):
    """What an answer earned, and what staff had to do with it."""

    credit: Fraction
    worth: Fraction
    voided: bool
    accepted: list[int]
    corrected: bool
    overridden: bool
    override_reason: str


def _mark_of(answer: Answer) -> Mark:
    override = answer.overrides.last() if answer.overridden else None
    return Mark(
        credit=answer.credit,
        worth=answer.worth,
        voided=answer.voided,
        accepted=answer.accepted,
        corrected=bool(answer.correction and key_changed(answer.version.content, answer.keyed)),
        overridden=answer.overridden,
        override_reason=override.reason if override else "",
    )


@rendered_once
def _question_html(
    question: Question, order: list[int], response: Response, mark: Mark | None, **context: object
) -> str:
    kind = kind_of(question)
    marks = kind.part_marks(response, mark.accepted) if mark else None
    context |= {
        "question": question,
        "kind": kind,
        "rows": kind.rows(Shown(order, response, marks)),
        "plural_count": _plural_count(question.points),
    }
    if mark:
        context |= mark._asdict()
        context["show_key"] = True
        context["tone"], context["verdict"] = _verdict(mark, response)
        context["earned"] = Decimal(points(mark.credit * mark.worth))
        context["right"] = mark.credit == 1
        by_key = kind.score(response, mark.accepted)
        context["marked_earlier"] = not mark.overridden and by_key != mark.credit
    return fill_labels(render_to_string(kind.template, context))


def _plural_count(number: float) -> int:
    """gettext counts only whole numbers. After a fraction, a noun has the form that 100 takes."""
    return int(number) if number == int(number) else 100


def _verdict(mark: Mark, response: Response) -> tuple[str, str]:
    if mark.voided:
        return "", _("Not counted")
    if mark.credit == 1:
        return "good", _("Right")
    if mark.credit:
        return "caution", _("Partly right")
    return "bad", _("Wrong") if response else _("Not answered")


def attempt_html(attempt: Attempt, show_key: bool, report_url: str = "") -> SafeString:
    """A whole attempt, in the wording and order that the learner saw."""
    return mark_safe(
        "".join(
            question_html(answer, number, closed=True, show_key=show_key, report_url=report_url)
            for number, answer in enumerate(attempt.paper, start=1)
        )
    )


class TopicScore(NamedTuple):
    name: str
    earned: Decimal
    possible: Decimal


def scores_by_topic(
    answers: Sequence[Answer], topics: dict[str, float], lesson_topic: str, *, show_key: bool
) -> list[TopicScore]:
    """There are none where they would give marks away."""
    groups = defaultdict(list)
    for answer in answers:
        section = answer.version.section
        if not answer.voided:
            groups[topic_of(topics, section, lesson_topic) or section].append(answer)
    too_small = len(groups) > 1 and min(map(len, groups.values())) < SMALL_TOPIC
    if list(groups) == [""] or (too_small and not show_key):
        return []
    scores = []
    for name, group in groups.items():
        earned = sum((answer.credit * answer.worth for answer in group), Fraction(0))
        possible = sum((answer.worth for answer in group), Fraction(0))
        figures = Decimal(points(earned)), Decimal(points(possible))
        scores.append(TopicScore(name or _("Other"), *figures))
    return scores
