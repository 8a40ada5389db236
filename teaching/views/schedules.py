from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from courses.models import Role
from courses.schedule.windows import has_passed
from teaching.access import get_scope
from teaching.cohorts import Cohort
from teaching.schedules.forms import OwnTimesForm, ScheduleForm, WindowsForm
from teaching.schedules.sittings import count_states, read_seats
from teaching.schedules.warnings import classes_without_times, keys_out

MAX_SEATS = 500


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def schedule(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    shown = scope.chosen = scope.get_class(class_id)
    if request.method == "POST":
        with scope.locked():
            form = ScheduleForm(get_object_or_404(scope.course.classes, pk=class_id), request.POST)
            if form.is_valid():
                _save(request, form)
                return redirect(request.path)
    else:
        form = ScheduleForm(shown)
    elsewhere = classes_without_times(shown)
    members = shown.roles.filter(kind=Role.Kind.LEARNER).values("user")
    own = scope.course.windows.filter(learner__in=members).order_by("learner__name", "pk")
    own = own.select_related("learner", "lesson")
    extra = scope.course.extra_times.filter(learner__in=members).select_related("learner")
    context = {
        "scope": scope,
        "class": shown,
        "form": form,
        "rows": [(row, elsewhere.get(row.quiz.pk) if row.quiz else None) for row in form.rows],
        "own_times": [(each, form.stored.get((None, each.lesson_id))) for each in own],
        "extra_times": extra,
    }
    return render(request, "teaching/schedule.html", context)


def _save(request: HttpRequest, form: WindowsForm) -> None:
    out = set() if form.course_class.simulated else keys_out(form.course)
    form.save()
    messages.success(request, "The times are saved.")
    for row in form.rows:
        reopened = row.times.ends_at != row.stored.ends_at and not has_passed(row.times.ends_at)
        if row.quiz and row.quiz.pk in out and reopened:
            messages.warning(
                request,
                f"The key of {row.title} had been released, so whoever sits it now may know the "
                "answers. For a fair sitting, ask an author for other questions.",
            )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def own_times(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    role = get_object_or_404(scope.everyone.members(), user=learner_id)
    if role.course_class is None:
        raise Http404
    if request.method == "POST":
        with scope.locked():
            role.course_class.refresh_from_db()
            form = OwnTimesForm(role.user, role.course_class, request.POST)
            if form.is_valid():
                _save(request, form)
                return redirect(request.path)
    else:
        form = OwnTimesForm(role.user, role.course_class)
    out = keys_out(scope.course)
    context = {
        "scope": scope,
        "class": role.course_class,
        "person": role.user,
        "form": form,
        "rows": [(row, form.class_times(row), row.subject.pk in out) for row in form.rows],
    }
    return render(request, "teaching/own_times.html", context)


@never_cache
@require_safe
def sitting(request: HttpRequest, course: str, class_id: int, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    shown = scope.chosen = scope.get_class(class_id)
    quiz = scope.get_quiz(lesson)
    seats = read_seats(Cohort.of(scope.course, [shown.pk]), quiz)
    context = {
        "scope": scope,
        "class": shown,
        "quiz": quiz,
        "window": shown.windows.filter(lesson=quiz).first(),
        "now": timezone.now(),
        "counts": count_states(seats),
        "seats": seats[:MAX_SEATS],
        "more": max(0, len(seats) - MAX_SEATS),
    }
    return render(request, "teaching/sitting.html", context)
