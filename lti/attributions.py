"""Which of a learner's attempts count in an LMS's course.

Results belong to the learner, whatever their class. But a teacher expects no grade for what was
done in another term's course, or outside their class after its quiz had closed.
"""

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction

from django.utils import timezone

from accounts.models import User
from courses.models import Role
from courses.pacing import Pace
from courses.schedule.closes import read_closes
from lti.models import Attribution, Link
from quizzes.models import Attempt, AttemptQuerySet


def note_work(link: Link) -> None:
    """In each round, since staff may move or remove learners without the LMS's knowing."""
    undecided, pace = _attempts_in(link).submitted().filter(attributions=None), Pace(100)
    for ids in pace.batches(list(undecided.values_list("pk", flat=True))):
        with pace.writing():
            _attribute(undecided.filter(pk__in=ids), link)


def note_leaving(user: User, course_id: int) -> None:
    """What they have done so far is for the LMS's class that they are in, if any."""
    if link := _link_of(user, course_id):
        _attribute(_undecided(user).submitted().filter(lesson__course=course_id), link)


def note_arrival(user: User, course_id: int) -> None:
    """In an LMS's class, what they bring from after their own close there counts nowhere."""
    if link := _link_of(user, course_id):
        for (_, lesson_id), closes_at in read_closes([user.pk], link.course.windows.all()).items():
            if closes_at <= timezone.now():
                at_quiz = _undecided(user).filter(lesson=lesson_id)
                _attribute(at_quiz.exclude(submitted_at__lte=closes_at), None)


def _link_of(user: User, course_id: int) -> Link | None:
    place = user.roles.filter(course=course_id, kind=Role.Kind.LEARNER)
    return Link.objects.filter(course_class__in=place.values("course_class")).first()


def _attempts_in(link: Link) -> AttemptQuerySet:
    learners = link.course_class.roles.filter(kind=Role.Kind.LEARNER).values("user")
    return Attempt.objects.filter(learner__in=learners, lesson__course=link.course_id)


def _undecided(user: User) -> AttemptQuerySet:
    return Attempt.objects.filter(learner=user, attributions=None)


def _attribute(attempts: AttemptQuerySet, link: Link | None) -> None:
    rows = [Attribution(attempt_id=pk, link=link) for pk in attempts.values_list("pk", flat=True)]
    Attribution.objects.bulk_create(rows, ignore_conflicts=True)


def left_out(link: Link) -> AttemptQuerySet:
    """The attempts of the class's learners that do not count in it."""
    decided = _attempts_in(link).filter(attributions__isnull=False)
    return decided.exclude(attributions__link=link).distinct()


def count_in(link: Link, learner_ids: Collection[int]) -> None:
    """For learners who only changed sections, say. It still counts wherever it did."""
    _attribute(left_out(link).filter(learner__in=learner_ids), link)


def own_scores(link: Link, learner_ids: Collection[int]) -> dict[int, dict[int, Fraction | None]]:
    """By learner and lesson, as their results would be. Only for those with work left out."""
    others = left_out(link).filter(learner__in=learner_ids)
    scores: dict[int, dict[int, Fraction | None]] = {
        learner_id: {} for learner_id in others.values_list("learner", flat=True)
    }
    attempts = Attempt.objects.submitted().filter(learner__in=scores, lesson__course=link.course_id)
    by_quiz = defaultdict(list)
    for attempt in attempts.exclude(pk__in=others.values("pk")):
        by_quiz[attempt.learner_id or 0, attempt.lesson_id].append(attempt)
    for (learner_id, lesson_id), own in by_quiz.items():
        scores[learner_id][lesson_id] = max((x.score for x in own if x.counts), default=None)
    return scores
