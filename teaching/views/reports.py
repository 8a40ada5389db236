from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from courses.access import rights_in, roles_of
from courses.models import Course, Role
from quizzes.readiness import readiness_of
from teaching.access import Scope, get_scope
from teaching.attention import most_urgent, reasons_by_learner
from teaching.downloads import answer_lines, csv_response, progress_lines
from teaching.grid import grid_rows
from teaching.labs import report_on_labs
from teaching.listing import list_page
from teaching.overview import summarise
from teaching.readiness import summarise_topics
from teaching.releases import waiting_keys
from teaching.simulation import add_simulated_class, remove_simulated
from teaching.standings import blank_standings, fill_in, read_standings


@require_safe
@login_required
def home(request: HttpRequest) -> HttpResponse:
    courses = Course.objects.only("slug", "title", "access", "archived")
    if not request.user.is_superuser:
        own = [id_ for id_, kind, _ in roles_of(request) if kind == Role.Kind.INSTRUCTOR]
        courses = courses.filter(pk__in=own)
    scopes = [
        Scope(cast(User, request.user), course, rights_in(request, course)) for course in courses
    ]
    return render(request, "teaching/home.html", {"scopes": scopes})


@require_safe
def report(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    standings = read_standings(scope.cohort)
    reasons = reasons_by_learner(scope.cohort, standings)
    in_need = [standing for standing in standings if standing.id in reasons]
    only_in_need = request.GET.get("show") == "attention"
    listing = list_page(in_need if only_in_need else standings, request.GET)
    context = {
        "scope": scope,
        "overview": summarise(scope.cohort, standings),
        "waiting_keys": waiting_keys(scope),
        "in_need": len(in_need),
        "most_in_need": [(each, reasons[each.id]) for each in most_urgent(in_need, reasons)],
        "only_in_need": only_in_need,
        "listing": listing,
        "rows": [(standing, reasons.get(standing.id)) for standing in listing.page],
        "total": len(scope.cohort.lessons),
    }
    return render(request, "teaching/report.html", context)


@require_safe
def grid(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    # Only sorting by a figure needs the figures of those who are not on the page.
    by_name = request.GET.get("sort", "name").removeprefix("-") == "name"
    standings = blank_standings(scope.cohort) if by_name else read_standings(scope.cohort)
    listing = list_page(standings, request.GET)
    shown = scope.cohort.only([standing.id for standing in listing.page])
    context = {
        "scope": scope,
        "anyone": bool(standings),
        "listing": listing,
        "rows": grid_rows(shown, fill_in(shown, list(listing.page))),
        "total": len(scope.cohort.lessons),
    }
    return render(request, "teaching/grid.html", context)


@require_safe
def labs(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    found, mistakes = report_on_labs(scope.cohort)
    context = {"labs": found, "mistakes": mistakes, "anyone": any(lab.tried for lab in found)}
    return render(request, "teaching/labs.html", {"scope": scope, **context})


@require_safe
def readiness(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    standings = blank_standings(scope.cohort)
    by_learner = readiness_of(scope.course, [standing.id for standing in standings])
    listing = list_page(standings, request.GET)
    context = {
        "scope": scope,
        "topics": summarise_topics(by_learner.values()),
        "listing": listing,
        "rows": [(standing, by_learner[standing.id]) for standing in listing.page],
    }
    return render(request, "teaching/readiness.html", context)


@require_safe
def progress_csv(request: HttpRequest, course: str) -> StreamingHttpResponse:
    lines = progress_lines(get_scope(request, course).cohort, timezone.get_current_timezone())
    return csv_response(f"{course}-progress.csv", lines)


@require_safe
def answers_csv(request: HttpRequest, course: str) -> StreamingHttpResponse:
    lines = answer_lines(get_scope(request, course).cohort, timezone.get_current_timezone())
    return csv_response(f"{course}-answers.csv", lines)


@require_POST
def simulated(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    scope.need_whole_course()
    if "remove" in request.POST:
        remove_simulated(scope.course)
        messages.success(request, "The simulated class is gone.")
    elif not scope.cohort.lessons:
        messages.error(request, "This course has no published lessons to simulate results for.")
    else:
        with transaction.atomic():  # two presses take turns
            Course.objects.select_for_update(no_key=True).get(pk=scope.course.pk)
            add_simulated_class(scope.course)
    return redirect("teaching:report", course)
