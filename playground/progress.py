"""Each learner's progress in labs of any kind: in the database or, for a visitor, the session."""

from collections import defaultdict
from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.db.models import Count, Max, Q
from django.http import HttpRequest

from accounts.models import User
from courses.access import may_read_lesson
from courses.models import Course, Lesson
from courses.published import live_lesson
from courses.standings import LabWork, Source, write_standings
from playground.models import LabAttempt

# Stands for the steps met in a solved lab, which stays solved if its author adds a step.
# Visitors' sessions hold it, and no lab has so many steps.
SOLVED = 21


def _read_labs(where: Q) -> Iterable[tuple[int, int, dict[str, LabWork]]]:
    tries = LabAttempt.objects.filter(where).values_list("learner", "lesson", "lab")
    successes = Count("id", filter=Q(success=True))
    rows = tries.annotate(n=Count("id"), won=successes, met=Max("steps_met"), at=Max("created_at"))
    work: dict[tuple[int, int], dict[str, LabWork]] = defaultdict(dict)
    for learner_id, lesson_id, lab, count, solved, met, at in rows:
        work[learner_id, lesson_id][lab] = LabWork(count, bool(solved), met, at.timestamp())
    return ((*pair, labs) for pair, labs in work.items())


LABS = Source("labs", _read_labs)


@transaction.atomic
def store_tries(learner_id: int, lesson_id: int, tries: list[LabAttempt]) -> None:
    """All are this learner's, at this lesson. A second success at a lab is dropped."""
    LabAttempt.objects.bulk_create(tries, ignore_conflicts=True)
    lesson = Lesson.objects.select_related("course").get(pk=lesson_id)
    write_standings(lesson.course_id, [learner_id], LABS, lesson=lesson)


def readable_lesson(request: HttpRequest, lesson_id: int) -> Lesson | None:
    """Return the live lesson that a lab's form names, if this person may read it."""
    course = Course.objects.filter(lessons=lesson_id).first()
    lesson = live_lesson(course, pk=lesson_id) if course else None
    return lesson if lesson and may_read_lesson(request, lesson) else None


def person_of(request: HttpRequest) -> str:
    """Return the name under which the browser keeps this person's history."""
    return str(request.user.pk or "visitor")


def progress_in(request: HttpRequest, lesson_id: int) -> dict[str, int]:
    """Return the number of steps met, or SOLVED, for each lab of a lesson that was tried."""
    if not request.user.is_authenticated:
        return request.session.get("labs", {}).get(str(lesson_id), {})
    attempts = LabAttempt.objects.filter(learner_id=request.user.pk, lesson_id=lesson_id)
    progress: dict[str, int] = {}
    for row in attempts.values_list("lab", "steps_met", "success", named=True).distinct():
        progress[row.lab] = max(progress.get(row.lab, 0), SOLVED if row.success else row.steps_met)
    return progress


def record_try(
    request: HttpRequest, lesson_id: int, lab: str, *, met: int, solved: bool, mistake: str = ""
) -> None:
    """Store one try, after which `met` steps are met. A visitor keeps only their progress."""
    if request.user.is_authenticated:
        attempt = LabAttempt(
            learner_id=request.user.pk,
            lesson_id=lesson_id,
            lab=lab,
            success=solved,
            steps_met=met,
            mistake=mistake,
        )
        store_tries(attempt.learner_id, lesson_id, [attempt])
    elif met:
        session = request.session
        if not session.modified:
            # Read it again: another lab may have been solved while this one's stream was open.
            session = type(session)(session.session_key)
        progress = session.setdefault("labs", {}).setdefault(str(lesson_id), {})
        progress[lab] = SOLVED if solved else met
        session.save()


def unsolved_labs(user: User | AnonymousUser, lesson: Lesson) -> list[str]:
    """Return the keys of the published lesson's labs that the user has yet to solve."""
    labs: list[str] = lesson.live_revision.labs
    if not labs or not user.is_authenticated:
        return labs
    successes = LabAttempt.objects.filter(learner_id=user.pk, lesson_id=lesson.pk, success=True)
    solved = set(successes.values_list("lab", flat=True))
    return [lab for lab in labs if lab not in solved]


def claim_labs(session: SessionBase, user: User) -> None:
    """Move a visitor's progress to the account that they have signed in to."""
    if not (progress := session.pop("labs", {})):
        return
    for lesson_id in Lesson.objects.filter(pk__in=progress).values_list("pk", flat=True):
        tries = [
            LabAttempt(
                learner=user,
                lesson_id=lesson_id,
                lab=lab,
                success=met == SOLVED,
                steps_met=0 if met == SOLVED else met,
            )
            for lab, met in progress[str(lesson_id)].items()
        ]
        store_tries(user.pk, lesson_id, tries)
