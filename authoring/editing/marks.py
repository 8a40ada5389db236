"""What hiding a lesson does to the grades that its quiz is part of."""

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from courses.models import Lesson
from quizzes.models import Result


def effect_on_grades(lessons: QuerySet[Lesson]) -> str:
    """In words, or empty if no learner's marks would leave a grade."""
    marked = Result.objects.filter(best_share__isnull=False, learner__simulated=False)
    counted = lessons.filter(pk__in=Lesson.objects.live(), published__question_count__gt=0)
    learners = marked.filter(lesson__in=counted).values("learner").distinct().count()
    if not learners:
        return ""
    return (
        f"This changes grades: the marks of {learners} learner{pluralize(learners)} stop counting, "
        "and the other quizzes weigh more. Instructors can still download those marks."
    )
