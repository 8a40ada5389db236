"""Extra attempts and extra time for one learner."""

from django.db import transaction

from accounts.models import User
from courses.models import Course, Lesson
from markup.document import QuizRules
from quizzes.attempts import grant
from quizzes.history import History, Taker, is_restricted, read_histories, read_history


def limited_quizzes(course: Course, learner: User) -> list[tuple[Lesson, History]]:
    """The published quizzes that limit attempts or time, each with the learner's history there."""
    quizzes = course.lessons.live().filter(published__question_count__gt=0).in_order()
    rules = {id_: QuizRules(**quiz) for id_, quiz in quizzes.values_list("id", "published__quiz")}
    limited = {id_: each for id_, each in rules.items() if is_restricted(each)}
    histories = read_histories([learner.pk], limited)
    return [
        (lesson, histories.get((learner.pk, lesson.pk)) or History(limited[lesson.pk]))
        for lesson in quizzes.filter(pk__in=limited)
    ]


@transaction.atomic
def set_allowance(learner: User, lesson: Lesson, attempts: int | None, minutes: int | None) -> None:
    """These are the extras in all, so that a request sent twice grants once. None keeps one."""
    User.objects.select_for_update(no_key=True).only("id").get(pk=learner.pk)
    now = read_history(Taker(learner.pk), lesson.pk, lesson.live_revision.rules)
    grant(
        learner,
        lesson,
        attempts=0 if attempts is None else attempts - now.extra_attempts,
        minutes=0 if minutes is None else minutes - now.extra_minutes,
    )
