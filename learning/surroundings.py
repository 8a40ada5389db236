"""What stands around a lesson's text. Learners share it, so each part is rendered once."""

from django.urls import reverse
from django.utils.safestring import SafeString

from courses.cache import fragment
from courses.models import Lesson
from courses.progress import Outline
from learning.quiz_display import QuizState


def assets(lesson: Lesson, body: str, quiz: QuizState | None) -> SafeString:
    """The scripts and styles of what is in the lesson, and no others."""
    context = {
        "tabs": 'class="tab-set"' in body,
        "quiz": quiz is not None,
        "clock": bool(quiz and quiz.seconds_left),
        "activities": sorted({activity.kind for activity in lesson.live_revision.activities}),
    }
    return fragment("learning/lesson_assets.html", context)


def heading(lesson: Lesson, outline: Outline, quiz: QuizState | None, may_edit: bool) -> SafeString:
    entry = outline.entry(lesson.pk)
    context: dict[str, object] = {
        "title": lesson.title,
        "module": entry.module_title,
        "language": lesson.language,
    }
    if not (entry.locked or (quiz and quiz.history.minutes)):
        context["minutes"] = lesson.live_revision.reading_minutes
    if quiz:
        anchor = "p-slot0" if quiz.answers and not quiz.result else "p-quiz-status"
        context["quiz"] = {"anchor": anchor, "taken": bool(quiz.result), "timed": quiz.timed}
    if may_edit:
        context["edit_url"] = reverse("authoring:edit", args=[lesson.course.slug, lesson.slug])
    return fragment("learning/lesson_head.html", context)


def pager(lesson: Lesson, outline: Outline, course_url: str) -> SafeString:
    index = outline.index(lesson.pk)
    context = {
        "course_url": course_url,
        "title": lesson.course.title,
        "language": lesson.course.language,
        "previous": outline.entries[index - 1] if index else None,
        "next": next(iter(outline.entries[index + 1 :]), None),
    }
    return fragment("learning/pager.html", context)
