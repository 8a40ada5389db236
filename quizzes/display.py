"""Questions as HTML. Without `show_key`, nothing in it tells the key."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from courses.cache import fragment
from courses.labels import fill_labels
from quizzes.kinds import key_changed, kind_of
from quizzes.kinds.base import Shown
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
    question = answer.keyed if show_key else answer.version.content
    kind = kind_of(question)
    marks = kind.part_marks(answer.response, answer.accepted) if show_key else None
    context = {
        "flagged": answer.flagged,
        "position": str(answer.position),
        "number": str(number or ""),
        "question": question,
        "kind": kind,
        "rows": kind.rows(Shown(answer.order, answer.response, marks)),
        "closed": closed,
        "show_key": show_key,
        "exam": exam,
        "own": own,
        "plural_count": _plural_count(question.points),
        "report_url": report_url and f"{report_url}?question={answer.version_id}",
    }
    return fill_labels(fragment(kind.template, context | (_mark(answer) if show_key else {})))


def _plural_count(number: float) -> int:
    """gettext counts only whole numbers. After a fraction, a noun has the form that 100 takes."""
    return int(number) if number == int(number) else 100


def _mark(answer: Answer) -> dict[str, Any]:
    by_key = kind_of(answer.keyed).score(answer.response, answer.accepted)
    tone, verdict = _verdict(answer)
    override = answer.overrides.last() if answer.overridden else None
    return {
        "tone": tone,
        "verdict": verdict,
        "earned": Decimal(points(answer.credit * answer.worth)),
        "right": answer.right,
        "voided": answer.voided,
        "accepted": bool(answer.accepted),
        "corrected": answer.correction and key_changed(answer.version.content, answer.keyed),
        "override_reason": override.reason if override else None,
        "marked_earlier": not answer.overridden and by_key != answer.credit,
    }


def _verdict(answer: Answer) -> tuple[str, str]:
    if answer.voided:
        return "", _("Not counted")
    if answer.right:
        return "good", _("Right")
    if answer.credit:
        return "caution", _("Partly right")
    return "bad", _("Wrong") if answer.response else _("Not answered")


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
