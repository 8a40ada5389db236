"""The "Details" of a lesson and of a module. Each button names the state that it wants."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import get_text_list
from django.views.decorators.http import require_http_methods

from accounts.models import User
from authoring.editing.arranging import change_slug, place_lesson, rename_lesson
from authoring.editing.drafts import publish_again
from authoring.editing.links import pages_linking_to
from authoring.editing.marks import effect_on_grades
from authoring.forms import LessonForm, ModuleForm
from authoring.publishing import unpublish_lesson
from authoring.views.access import get_own_course, get_own_lesson, posting, signed_in_user
from courses.models import Course, Lesson

LESSON_STATES = {
    "unpublish": "is unpublished. Learners' records are kept.",
    "publish": "is published, as learners last saw it.",
    "archive": "is archived. Learners' records are kept.",
    "restore": "is restored.",
}
MODULE_STATES = {
    "unpublish": ({"unpublished": True}, "is unpublished, with all its lessons."),
    "publish": ({"unpublished": False}, "is published."),
    "archive": ({"archived": True}, "is archived. Learners' records are kept."),
    "restore": ({"archived": False}, "is restored."),
}
HIDING = ("unpublish", "archive")


@require_http_methods(["GET", "HEAD", "POST"])
def lesson_details(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    course = lesson.course
    with posting(request, course) as data:
        lesson = course.lessons.get(pk=lesson.pk)
        lessons = course.lessons.filter(pk=lesson.pk)
        if _must_ask(request, lessons):
            return redirect(request.path)
        if (state := request.POST.get("state", "")) in LESSON_STATES:
            _set_state(request, lesson, state)
            return redirect("authoring:outline", course.slug)
        form = LessonForm(lesson, data)
        if form.is_valid() and _save_details(form, signed_in_user(request)):
            messages.success(request, f"“{lesson}” is saved.")
            return redirect("authoring:outline", course.slug)
    context = {"course": course, "lesson": lesson, "form": form} | _if_hidden(course, lessons)
    return render(request, "authoring/lesson_details.html", context)


def _set_state(request: HttpRequest, lesson: Lesson, state: str) -> None:
    if state == "unpublish":
        unpublish_lesson(lesson)
    elif state == "publish":
        try:
            publish_again(lesson)
        except ValueError as error:
            messages.error(request, f"“{lesson}” stays unpublished. {error}")
            return
    else:
        lesson.archived = state == "archive"
        lesson.save(update_fields=["archived"])
    messages.success(request, f"“{lesson}” {LESSON_STATES[state]}")
    if state in HIDING:
        _warn_of_links(request, lesson.course, lesson.course.lessons.filter(pk=lesson.pk))


def _save_details(form: LessonForm, author: User) -> bool:
    lesson, values = form.lesson, form.cleaned_data
    try:
        with transaction.atomic():
            if "title" in form.changed_data:
                rename_lesson(lesson, values["title"], author)
            if "slug" in form.changed_data:
                change_slug(lesson, values["slug"])
            if "module" in form.changed_data:
                place_lesson(lesson, values["module"])
    except ValueError as error:
        form.add_error("title", str(error))
    return form.is_valid()


@require_http_methods(["GET", "HEAD", "POST"])
def module_details(request: HttpRequest, course_slug: str, module_id: int) -> HttpResponse:
    course = get_own_course(request, course_slug)
    with posting(request, course) as data:
        module = get_object_or_404(course.modules, pk=module_id)
        lessons = course.lessons.filter(module=module)
        if _must_ask(request, lessons):
            return redirect(request.path)
        if (state := request.POST.get("state", "")) in MODULE_STATES:
            fields, said = MODULE_STATES[state]
            course.modules.filter(pk=module.pk).update(**fields)
            messages.success(request, f"The module {said}")
            if state in HIDING:
                _warn_of_links(request, course, lessons)
            return redirect("authoring:outline", course.slug)
        form = ModuleForm(data, instance=module)
        if form.is_valid():
            form.save()
            messages.success(request, "The module is saved.")
            return redirect("authoring:outline", course.slug)
    context = {"course": course, "module": module, "form": form} | _if_hidden(course, lessons)
    return render(request, "authoring/module_details.html", context)


def _if_hidden(course: Course, lessons: QuerySet[Lesson]) -> dict[str, Any]:
    return {"linking": _linking(course, lessons), "effect_on_grades": effect_on_grades(lessons)}


def _must_ask(request: HttpRequest, lessons: QuerySet[Lesson]) -> bool:
    """Whether the form would change grades, and its page had not said so."""
    if request.POST.get("state") not in HIDING or "knowing_of_grades" in request.POST:
        return False
    if effect := effect_on_grades(lessons):
        messages.warning(request, f"Nothing is hidden yet. {effect} Press again to go ahead.")
    return bool(effect)


def _linking(course: Course, lessons: QuerySet[Lesson]) -> str:
    return get_text_list(list(pages_linking_to(course, lessons)), "and")


def _warn_of_links(request: HttpRequest, course: Course, lessons: QuerySet[Lesson]) -> None:
    if linking := _linking(course, lessons):
        messages.warning(request, f"Learners can no longer follow the links to it in {linking}.")
