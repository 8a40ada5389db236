from typing import cast

from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.models import User
from courses.access import rights_in, roles_of
from courses.models import Course, Role
from quizzes.readiness import read_syllabus, strengths_of
from teaching.access import Scope, get_report_scope, get_scope
from teaching.attention import Attention
from teaching.downloads import answer_lines, csv_response, progress_lines
from teaching.grid import grid_rows
from teaching.labs import report_on_labs
from teaching.listing import list_page
from teaching.overview import summarise
from teaching.readiness import summarise_topics
from teaching.releases import waiting_keys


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
    scope = get_report_scope(request, course)
    cohort, attention = scope.cohort, Attention(scope.cohort)
    counts = cohort.learners().aggregate(
        learners=Count("pk"), in_need=Count("pk", filter=attention.needed)
    )
    only_in_need = request.GET.get("show") == "attention"
    listing = list_page(cohort, request.GET, *[attention.needed] if only_in_need else [])
    most_in_need = attention.most_urgent() if counts["in_need"] else []
    context = {
        "scope": scope,
        "overview": summarise(cohort),
        "waiting_keys": waiting_keys(scope),
        "most_in_need": [(learner, attention.reasons(learner)) for learner in most_in_need],
        "only_in_need": only_in_need,
        "listing": listing,
        "rows": [(learner, attention.reasons(learner)) for learner in listing.learners],
        "total": len(cohort.lessons),
    }
    return render(request, "teaching/report.html", context | counts)


@require_safe
def grid(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_report_scope(request, course)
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
    found, mistakes = report_on_labs(scope.cohort)
    context = {"labs": found, "mistakes": mistakes, "anyone": any(lab.tried for lab in found)}
    return render(request, "teaching/labs.html", {"scope": scope, **context})


@require_safe
def readiness(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_report_scope(request, course)
    listing = list_page(scope.cohort, request.GET)
    syllabus = read_syllabus(scope.course)
    by_learner = strengths_of(syllabus, listing.ids)
    context = {
        "scope": scope,
        "anyone": bool(listing.learners) or scope.cohort.learners().exists(),
        "topics": summarise_topics(scope.cohort, syllabus),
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
