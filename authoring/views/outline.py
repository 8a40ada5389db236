from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from authoring.editing.arranging import (
    add_lesson,
    add_module,
    change_slug,
    place_lesson,
    place_module,
    rename_lesson,
)
from authoring.editing.listing import list_outline
from authoring.forms import LessonForm, ModuleForm, NewLessonForm, NewModuleForm, PlaceForm
from authoring.views.access import get_own_course, get_own_lesson, signed_in_user
from courses.locks import lock_course
from courses.models import Lesson

# Each button names the state that it wants: the fields to set, and what to say.
States = dict[str, tuple[dict[str, bool | None], str]]

LESSON_STATES: States = {
    "unpublish": ({"published": None}, "is unpublished. Learners' records are kept."),
    "archive": ({"archived": True}, "is archived. Learners' records are kept."),
    "restore": ({"archived": False}, "is restored."),
}
MODULE_STATES: States = {
    **LESSON_STATES,
    "unpublish": ({"unpublished": True}, "is unpublished, with all its lessons."),
    "publish": ({"unpublished": False}, "is published."),
}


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
    form = PlaceForm(course, request.POST.get("place", ""))
    if not form.is_valid():
        said = "That could not be moved, because the outline has changed."
    else:
        lesson, module, before = (form.cleaned_data[key] for key in ("lesson", "module", "before"))
        if lesson:
            place_lesson(lesson, module, before)
            among = list(module.lessons.filter(archived=False).in_order().only("id"))
        else:
            place_module(module, before)
            among = list(course.modules.filter(archived=False))
        moved = lesson or module
        said = f"“{moved}” is now number {among.index(moved) + 1} of {len(among)}"
        said += f" in “{module}”." if lesson and module.title else "."
    if "HX-Request" not in request.headers:
        messages.info(request, said)
        return redirect("authoring:outline", course.slug)
    context = {"course": course, "said": said} | list_outline(course, signed_in_user(request))
    return render(request, "authoring/outline.html#moved", context)


@require_http_methods(["GET", "HEAD", "POST"])
def lesson_details(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    if state := LESSON_STATES.get(request.POST.get("state", "")):
        Lesson.objects.filter(pk=lesson.pk).update(**state[0])
        messages.success(request, f"“{lesson}” {state[1]}")
        return redirect("authoring:outline", course_slug)
    form = LessonForm(lesson, request.POST if request.method == "POST" else None)
    if form.is_bound and _save_details(request, lesson, form):
        messages.success(request, f"“{lesson}” is saved.")
        return redirect("authoring:outline", course_slug)
    context = {"course": lesson.course, "lesson": lesson, "form": form}
    return render(request, "authoring/lesson_details.html", context)


def _save_details(request: HttpRequest, lesson: Lesson, form: LessonForm) -> bool:
    try:
        with transaction.atomic():
            lock_course(lesson.course)
            if not form.is_valid():
                return False
            if "title" in form.changed_data:
                rename_lesson(lesson, form.cleaned_data["title"], signed_in_user(request))
            if "slug" in form.changed_data:
                change_slug(lesson, form.cleaned_data["slug"])
            if "module" in form.changed_data:
                place_lesson(lesson, form.cleaned_data["module"])
    except ValueError as error:
        form.add_error("title", str(error))
    return form.is_valid()


@require_http_methods(["GET", "HEAD", "POST"])
def module_details(request: HttpRequest, course_slug: str, module_id: int) -> HttpResponse:
    course = get_own_course(request, course_slug)
    module = get_object_or_404(course.modules, pk=module_id)
    if state := MODULE_STATES.get(request.POST.get("state", "")):
        course.modules.filter(pk=module.pk).update(**state[0])
        messages.success(request, f"The module {state[1]}")
        return redirect("authoring:outline", course.slug)
    form = ModuleForm(request.POST if request.method == "POST" else None, instance=module)
    if form.is_valid():
        module.save(update_fields=["title"])
        messages.success(request, "The module is saved.")
        return redirect("authoring:outline", course.slug)
    context = {"course": course, "module": module, "form": form}
    return render(request, "authoring/module_details.html", context)
