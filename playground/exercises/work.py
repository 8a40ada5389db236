"""A learner's code, kept in their account, and whether they may see the solution."""

from django.contrib.sessions.backends.base import SessionBase
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from playground.models import ExerciseWork, LabAttempt
from playground.progress import SOLVED, progress_in, record_try

TRIES_BEFORE_SOLUTION = 3


def save_code(
    learner_id: int, lesson: Lesson, exercise: str, code: str, stamp: str, base: str
) -> ExerciseWork | None:
    """Store code that was written over the version `base`. Returns the work that is in its way.

    A stamp is a tab's name, a dot and a counter. A tab may write over its own earlier versions,
    since it may not have heard that they arrived.
    """
    fields = {"code": code, "stamp": stamp, "saved_at": timezone.now()}
    work, created = ExerciseWork.objects.get_or_create(
        learner_id=learner_id, lesson=lesson, exercise=exercise, defaults=fields
    )
    own_earlier = Q(stamp__startswith=f"{stamp.partition('.')[0]}.", stamp__lte=stamp)
    row = ExerciseWork.objects.filter(pk=work.pk)
    if created or row.filter(Q(stamp__in=["", base]) | own_earlier | Q(code=code)).update(**fields):
        return None
    return row.get()


def is_solved(request: HttpRequest, lesson: Lesson, exercise: str) -> bool:
    return progress_in(request, lesson.pk).get(exercise) == SOLVED


def record_check(
    request: HttpRequest, lesson: Lesson, exercise: str, passed: int, solved: bool
) -> None:
    if is_solved(request, lesson, exercise):
        return
    if not request.user.is_authenticated:
        tries = request.session.get("exercise_tries", {})
        key = f"{lesson.pk} {exercise}"
        request.session["exercise_tries"] = tries | {key: tries.get(key, 0) + 1}
    if request.user.is_authenticated or solved:
        # Fewer than SOLVED, however many tests there are.
        met = min(passed, SOLVED - 1)
        record_try(request, lesson.pk, exercise, met=met, solved=solved)


def ask_for_solution(request: HttpRequest, lesson: Lesson, exercise: str) -> int:
    """Return how many more tries it takes. With none to go, asking before success is recorded."""
    if is_solved(request, lesson, exercise):
        return 0
    key = f"{lesson.pk} {exercise}"
    if request.user.is_authenticated:
        own = LabAttempt.objects.filter(learner_id=request.user.pk, lesson=lesson, lab=exercise)
        tries = own.count()
    else:
        tries = request.session.get("exercise_tries", {}).get(key, 0)
    if tries < TRIES_BEFORE_SOLUTION:
        return TRIES_BEFORE_SOLUTION - tries
    if request.user.pk:
        _note_solution(request.user.pk, lesson.pk, exercise)
    else:
        request.session["solutions"] = sorted({*request.session.get("solutions", []), key})
    return 0


def _note_solution(learner_id: int, lesson_id: int, exercise: str) -> None:
    work, _ = ExerciseWork.objects.get_or_create(
        learner_id=learner_id, lesson_id=lesson_id, exercise=exercise
    )
    first_time = ExerciseWork.objects.filter(pk=work.pk, solution_shown_at=None)
    first_time.update(solution_shown_at=timezone.now())


def claim_solutions(session: SessionBase, user: User) -> None:
    """The solutions that a visitor asked for follow them into their account, as success does."""
    for key in session.pop("solutions", []):
        lesson_id, exercise = key.split()
        if Lesson.objects.filter(pk=lesson_id).exists():
            _note_solution(user.pk, int(lesson_id), exercise)
