from typing import cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.models import User
from courses.access import rights_in, roles_of
from courses.models import Course, Role
from learning.problems import open_reports
from quizzes.readiness import read_syllabus, strengths_of
from teaching.access import Scope, get_scope
from teaching.reports.attention import Attention
from teaching.reports.background import has_true_totals, read_summary
from teaching.reports.downloads import answer_lines, csv_response, progress_lines
from teaching.reports.grid import grid_rows
from teaching.reports.held_keys import waiting_keys
from teaching.reports.listing import list_page
from teaching.reports.overview import summarise


@require_safe
@login_required
def home(request: HttpRequest) -> HttpResponse:
    courses = Course.objects.filter(staging=None).only("slug", "title", "access", "archived")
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
    if not has_true_totals(scope.cohort):
        return render(request, "teaching/working.html", {"scope": scope})
    cohort, attention = scope.cohort, Attention(scope.cohort)
    only_in_need = request.GET.get("show") == "attention"
    listing = list_page(cohort, request.GET, *[attention.needed] if only_in_need else [])
    narrowed = only_in_need or listing.search
    most_in_need, in_need = attention.most_urgent()
    context = {
        "scope": scope,
        "learners": cohort.learners().count() if narrowed else listing.page.paginator.count,
        "in_need": in_need,
        "overview": summarise(cohort),
        "problems": open_reports(scope.course, scope.rights).count(),
        "waiting_keys": waiting_keys(scope),
        "most_in_need": [(learner, attention.reasons(learner)) for learner in most_in_need],
        "only_in_need": only_in_need,
        "listing": listing,
        "rows": [(learner, attention.reasons(learner)) for learner in listing.learners],
        "total": len(cohort.lessons),
    }
    return render(request, "teaching/report.html", context)


@require_safe
def grid(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if not has_true_totals(scope.cohort):
        return render(request, "teaching/working.html", {"scope": scope})
    listing = list_page(scope.cohort, request.GET)
    context = {
        "scope": scope,
        "anyone": bool(listing.learners) or scope.cohort.learners().exists(),
        "listing": listing,
        "rows": grid_rows(scope.cohort, listing.learners),
        "total": len(scope.cohort.lessons),
    }
    return render(request, "teaching/grid.html", context)


@require_safe
def labs(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if (summary := read_summary("labs", scope.cohort)) is None:
        return render(request, "teaching/working.html", {"scope": scope})
    found, mistakes = summary.figures
    context = {
        "labs": found,
        "mistakes": mistakes,
        "anyone": any(lab.tried for lab in found),
        "made_at": summary.made_at,
    }
    return render(request, "teaching/labs.html", {"scope": scope, **context})


@require_safe
def readiness(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if (summary := read_summary("topics", scope.cohort)) is None:
        return render(request, "teaching/working.html", {"scope": scope})
    listing = list_page(scope.cohort, request.GET)
    by_learner = strengths_of(read_syllabus(scope.course), listing.ids)
    context = {
        "scope": scope,
        "anyone": bool(listing.learners) or scope.cohort.learners().exists(),
        "topics": summary.figures,
        "made_at": summary.made_at,
        "listing": listing,
        "rows": [(learner, by_learner[learner.id]) for learner in listing.learners],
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
