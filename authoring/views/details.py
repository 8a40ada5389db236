"""The "Details" of a lesson and of a module. Each button names the state that it wants."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from authoring.editing.consequences import effect_on_grades
from authoring.editing.drafts import publish_again
from authoring.editing.links import pages_linking_to
from authoring.editing.outline import place_lesson
from authoring.editing.renaming import change_slug, rename_lesson
from authoring.forms import LessonForm, ModuleForm
from authoring.publishing import refresh_renderings, unpublish_lesson
from authoring.views.access import get_own_course, get_own_lesson, posting, signed_in_user
from courses.models import Course, Lesson

LESSON_STATES = {
    "unpublish": "is unpublished. Learners' records are kept.",
    "publish": "is published, as learners last saw it.",
    "archive": "is archived. Learners' records are kept.",
    "restore": "is restored.",
}
MODULE_STATES = LESSON_STATES | {
    "unpublish": "is unpublished, with all its lessons.",
    "publish": "is published.",
}
HIDING = ("unpublish", "archive")


@require_http_methods(["GET", "HEAD", "POST"])
def lesson_details(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    course, lessons = lesson.course, lesson.course.lessons.filter(pk=lesson.pk)
    if _must_ask(request, lessons):
        return redirect(request.path)
    if (state := request.POST.get("state", "")) in LESSON_STATES:
        _set_state(request, lesson, state)
        _warn_of_links(request, course, lessons)
        return redirect("authoring:outline", course.slug)
    form = _save_details(request, course, lessons)
    if form.is_valid():
        messages.success(request, f"“{form.lesson}” is saved.")
        return redirect("authoring:outline", course.slug)
    context = {"course": course, "lesson": form.lesson, "form": form} | _if_hidden(course, lessons)
    return render(request, "authoring/lesson_details.html", context)


def _set_state(request: HttpRequest, lesson: Lesson, state: str) -> None:
    if state == "publish":
        try:
            publish_again(lesson)
        except ValueError as error:
            messages.error(request, f"“{lesson}” stays unpublished. {error}")
            return
    elif state == "unpublish":
        with posting(request, lesson.course):
            unpublish_lesson(Lesson.objects.get(pk=lesson.pk))
    else:
        Lesson.objects.filter(pk=lesson.pk).update(archived=state == "archive")
    messages.success(request, f"“{lesson}” {LESSON_STATES[state]}")


def _save_details(request: HttpRequest, course: Course, lessons: QuerySet[Lesson]) -> LessonForm:
    """Whatever needs rendering is done once the lock is free."""
    with posting(request, course) as data:
        form = LessonForm(lessons.get(), data)
        if not form.is_valid():
            return form
        if "slug" in form.changed_data:
            change_slug(form.lesson, form.cleaned_data["slug"])
        if "module" in form.changed_data:
            place_lesson(form.lesson, form.cleaned_data["module"])
    try:
        if "title" in form.changed_data:
            rename_lesson(form.lesson, form.cleaned_data["title"], signed_in_user(request))
    except ValueError as error:
        form.add_error("title", str(error))
    refresh_renderings(course)
    return form


@require_http_methods(["GET", "HEAD", "POST"])
def module_details(request: HttpRequest, course_slug: str, module_id: int) -> HttpResponse:
    course = get_own_course(request, course_slug)
    module = get_object_or_404(course.modules, pk=module_id)
    lessons = course.lessons.filter(module=module)
    if _must_ask(request, lessons):
        return redirect(request.path)
    if (state := request.POST.get("state", "")) in MODULE_STATES:
        field = "archived" if state in ("archive", "restore") else "unpublished"
        course.modules.filter(pk=module.pk).update(**{field: state in HIDING})
        messages.success(request, f"The module {MODULE_STATES[state]}")
        _warn_of_links(request, course, lessons)
        return redirect("authoring:outline", course.slug)
    with posting(request, course) as data:
        module.refresh_from_db()
        form = ModuleForm(data, instance=module)
        if form.is_valid():
            form.save()
            messages.success(request, "The module is saved.")
            return redirect("authoring:outline", course.slug)
    context = {"course": course, "module": module, "form": form} | _if_hidden(course, lessons)
    return render(request, "authoring/module_details.html", context)


def _if_hidden(course: Course, lessons: QuerySet[Lesson]) -> dict[str, Any]:
    return {
        "linking": pages_linking_to(course, lessons),
        "effect_on_grades": effect_on_grades(lessons),
    }


def _must_ask(request: HttpRequest, lessons: QuerySet[Lesson]) -> bool:
    """Whether the form would change grades, and its page had not said so."""
    if request.POST.get("state") not in HIDING or "knowing_of_grades" in request.POST:
        return False
    if effect := effect_on_grades(lessons):
        messages.warning(request, f"Nothing is hidden yet. {effect} Press again to go ahead.")
    return bool(effect)


def _warn_of_links(request: HttpRequest, course: Course, lessons: QuerySet[Lesson]) -> None:
    if request.POST["state"] in HIDING and (linking := pages_linking_to(course, lessons)):
        messages.warning(request, f"Learners can no longer follow the links to it in {linking}.")
