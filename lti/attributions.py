"""Which of a learner's attempts count in an LMS's course.

Results belong to the learner, whatever their class. But a teacher expects no grade for what was
done in another term's course, or outside their class after its quiz had closed.
"""

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction

from django.db.models import QuerySet

from accounts.models import User
from courses.models import Role
from lti.models import Attribution, Link
from quizzes.models import Attempt
from teaching.classes.members import late_attempts


def note_leaving(user: User, course_id: int) -> None:
    """What they have done so far is for the LMS's class that they are in, if any."""
    place = user.roles.filter(course=course_id, kind=Role.Kind.LEARNER)
    if link := Link.objects.filter(course_class__in=place.values("course_class")).first():
        _attribute(user.attempts.submitted().filter(lesson__course=course_id), link)


def note_joining(user: User, link: Link) -> None:
    """Call this before they get their place in the class."""
    note_leaving(user, link.course_id)
    _attribute(late_attempts(user, link.course_class), None)


def _attribute(attempts: QuerySet[Attempt], link: Link | None) -> None:
    """The first word on an attempt stands."""
    rows = [Attribution(attempt_id=pk, link=link) for pk in attempts.values_list("pk", flat=True)]
    Attribution.objects.bulk_create(rows, ignore_conflicts=True)


def left_out(link: Link) -> QuerySet[Attribution]:
    """The attempts of the class's learners that do not count in it."""
    learners = link.course_class.roles.filter(kind=Role.Kind.LEARNER).values("user")
    theirs = Attribution.objects.filter(
        attempt__learner__in=learners, attempt__lesson__course=link.course_id
    )
    return theirs.exclude(link=link)


def count_in(link: Link, learner_id: int) -> None:
    """For a learner who only changed sections, say."""
    left_out(link).filter(attempt__learner=learner_id).update(link=link)


def own_scores(link: Link, learner_ids: Collection[int]) -> dict[int, dict[int, Fraction | None]]:
    """By learner and lesson, as their results would be. Only for those with work left out."""
    others = left_out(link).filter(attempt__learner__in=learner_ids)
    scores: dict[int, dict[int, Fraction | None]] = {
        learner_id: {} for learner_id in others.values_list("attempt__learner", flat=True)
    }
    attempts = Attempt.objects.submitted().filter(learner__in=scores, lesson__course=link.course_id)
    by_quiz = defaultdict(list)
    for attempt in attempts.exclude(pk__in=others.values("attempt")):
        by_quiz[attempt.learner_id or 0, attempt.lesson_id].append(attempt)
    for (learner_id, lesson_id), own in by_quiz.items():
        scores[learner_id][lesson_id] = max((x.score for x in own if x.counts), default=None)
    return scores
