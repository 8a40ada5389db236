"""The tabs of a course's report, and its downloads."""

from dataclasses import replace
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from accounts.models import User
from courses.access import rights_in, roles_of
from courses.models import Course, Role
from learning.grades import Grade, read_scheme
from learning.problems import open_reports
from teaching.access import Scope, get_scope
from teaching.forms import GradeRulesForm
from teaching.reports.attention import Attention
from teaching.reports.background import Summary, has_true_totals, read_readiness, read_summary
from teaching.reports.downloads import answer_rows, at_one_moment, csv_response, progress_rows
from teaching.reports.grade_files import canvas_rows, grade_rows, moodle_rows, retired_quizzes
from teaching.reports.grid import grid_rows
from teaching.reports.held_keys import waiting_keys
from teaching.reports.learners import list_page, read_learners


@require_safe
@login_required
def home(request: HttpRequest) -> HttpResponse:
    courses = Course.objects.filter(staging=None).only("slug", "title", "access", "archived")
    if not request.user.is_superuser:
        own = [role.course_id for role in roles_of(request) if role.kind == Role.Kind.INSTRUCTOR]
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
    listing = list_page(cohort, request.GET, attention.needed if only_in_need else Q())
    narrowed = only_in_need or listing.search
    overview, made_at = read_summary("overview", cohort) or Summary(None)
    urgent = overview.most_in_need if overview else []
    learners = read_learners(cohort, listing.ids + urgent)
    rows = {learner.id: (learner, attention.reasons(learner)) for learner in learners}
    context = {
        "scope": scope,
        "learners": cohort.learners().count() if narrowed else listing.page.paginator.count,
        "overview": overview,
        "made_at": made_at,
        "problems": open_reports(scope.course, scope.rights).count(),
        "waiting_keys": waiting_keys(scope),
        "most_in_need": [rows[id_] for id_ in urgent if id_ in rows],
        "only_in_need": only_in_need,
        "listing": listing,
        "rows": [rows[id_] for id_ in listing.ids if id_ in rows],
    }
    return render(request, "teaching/report.html", context)


@require_safe
def grid(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if not has_true_totals(scope.cohort):
        return render(request, "teaching/working.html", {"scope": scope})
    listing = list_page(scope.cohort, request.GET)
    rows = grid_rows(scope.cohort, read_learners(scope.cohort, listing.ids))
    return render(request, "teaching/grid.html", {"scope": scope, "listing": listing, "rows": rows})


@require_http_methods(["GET", "HEAD", "POST"])
def grades(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if request.method == "POST":
        scope.need_whole_course()
        with scope.locked():
            form = GradeRulesForm(read_scheme(scope.course), request.POST)
            if form.is_valid():
                form.save()
                messages.success(request, "Saved. Every grade follows at once.")
                return redirect(request.get_full_path())
    else:
        form = GradeRulesForm(read_scheme(scope.course))
    scheme = form.scheme
    context = {
        "scope": scope,
        "form": form,
        "marks": Grade(replace(scheme, drops={}), {}).marks,
        "drops": [
            (min(scheme.drops[module_id], len(quizzes) - 1), [quiz.title for quiz in quizzes])
            for module_id, quizzes in scheme.droppable.items()
            if module_id in scheme.drops and len(quizzes) > 1
        ],
        "retired": retired_quizzes(scope.cohort, scheme),
    }
    return render(request, "teaching/grades.html", context)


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
    listing = list_page(scope.cohort, request.GET)
    summary, strengths = read_readiness(scope.cohort, listing.ids)
    if summary is None:
        return render(request, "teaching/working.html", {"scope": scope})
    learners = read_learners(scope.cohort, listing.ids)
    context = {
        "scope": scope,
        "topics": summary.figures,
        "made_at": summary.made_at,
        "listing": listing,
        "rows": [(learner, strengths[learner.id]) for learner in learners],
    }
    return render(request, "teaching/readiness.html", context)


@require_safe
def download(request: HttpRequest, course: str, name: str) -> HttpResponseBase:
    scope, zone = get_scope(request, course), timezone.get_current_timezone()
    if scope.regrading:
        messages.error(request, "Nothing was downloaded. Try again when the regrade has finished.")
        return redirect(scope.url("report"))
    if name == "progress":
        scope.cohort.catch_up()
    files = {
        "progress": progress_rows(scope.cohort, zone),
        "answers": answer_rows(scope.cohort, zone),
        "grades": grade_rows(scope.cohort),
        "grades-canvas": canvas_rows(scope.cohort),
        "grades-moodle": moodle_rows(scope.cohort),
    }
    return csv_response(f"{course}-{name}.csv", at_one_moment(scope.course, files[name]))
