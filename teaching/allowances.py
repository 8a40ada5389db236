"""Which quizzes a learner can be given extra attempts or time for."""

from accounts.models import User
from courses.models import Course, Lesson
from markup.document import QuizRules
from quizzes.history import History, read_histories


def limited_quizzes(course: Course, learner: User) -> list[tuple[Lesson, History]]:
    """The published quizzes that limit attempts or time, each with the learner's history there."""
    quizzes = course.lessons.live().filter(published__question_count__gt=0).in_order()
    rules = {id_: QuizRules(**quiz) for id_, quiz in quizzes.values_list("id", "published__quiz")}
    limited = {id_: each for id_, each in rules.items() if each.attempts or each.minutes}
    histories = read_histories([learner.pk], limited)
    return [
        (lesson, histories.get((learner.pk, lesson.pk)) or History(limited[lesson.pk]))
        for lesson in quizzes.filter(pk__in=limited)
    ]
