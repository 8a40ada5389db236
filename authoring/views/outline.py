"""A course's outline: adding and moving lessons and modules."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from authoring.editing.outline import add_lesson, add_module, place_lesson, place_module
from authoring.editing.outline_rows import list_outline
from authoring.forms import NewLessonForm, NewModuleForm, PlaceForm
from authoring.views.access import get_own_course, posting, signed_in_user
from courses.models import Course, Lesson, Module

NOT_MOVED = "That could not be moved, because the outline has changed. This is how it is now."


@require_http_methods(["GET", "HEAD", "POST"])
def outline(request: HttpRequest, course_slug: str) -> HttpResponse:
    course, author = get_own_course(request, course_slug), signed_in_user(request)
    adding = request.POST.get("add")
    lesson_form = NewLessonForm(course, request.POST if adding == "lesson" else None)
    module_form = NewModuleForm(request.POST if adding == "module" else None)
    if lesson_form.is_valid():
        lesson = add_lesson(course, author=author, **lesson_form.cleaned_data)
        return redirect("authoring:edit", course.slug, lesson.slug)
    if module_form.is_valid():
        module = add_module(course, module_form.cleaned_data["title"])
        messages.success(request, f"The module “{module}” is added.")
        return redirect("authoring:outline", course.slug)
    context = {"course": course, "lesson_form": lesson_form, "module_form": module_form}
    return render(request, "authoring/outline.html", context | list_outline(course, author))


@require_POST
def order(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    with posting(request, course):
        form = PlaceForm(course, request.POST.get("place", ""), request.POST.get("seen", ""))
        said = _move(course, **form.cleaned_data) if form.is_valid() else NOT_MOVED
    if "HX-Request" not in request.headers:
        messages.info(request, said)
        return redirect("authoring:outline", course.slug)
    context = {"course": course, "said": said} | list_outline(course, signed_in_user(request))
    return render(request, "authoring/outline.html#moved", context)


def _move(course: Course, lesson: Lesson | None, module: Module, before: int | None) -> str:
    """Move the lesson, or else the module, and say where it is now."""
    if lesson:
        place_lesson(lesson, module, before)
        among = list(module.lessons.filter(archived=False).in_order().values_list("id", flat=True))
    else:
        place_module(module, before)
        among = list(course.modules.filter(archived=False).values_list("id", flat=True))
    moved = lesson or module
    where = f" in “{module}”" if lesson and module.title else ""
    return f"“{moved}” is now number {among.index(moved.pk) + 1} of {len(among)}{where}."
