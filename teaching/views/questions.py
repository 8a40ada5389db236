from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_safe

from teaching.access import get_scope
from teaching.models import ScoreChange
from teaching.questions import report_on_quizzes
from teaching.regrading import apply_regrade, plan_regrade
from teaching.standings import quiz_summaries
from teaching.statistics import ENOUGH


@require_safe
def quizzes(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    summaries, reports = quiz_summaries(scope.cohort), report_on_quizzes(scope.cohort)
    rows = [(quiz, summaries.get(quiz.id), reports[quiz.id]) for quiz in scope.cohort.quizzes]
    flagged = [(quiz, item) for quiz, _, report in rows for item in report.flagged]
    flagged.sort(key=lambda pair: not pair[1].doubtful)
    context = {"rows": rows, "flagged": flagged, "anyone": bool(summaries), "enough": ENOUGH}
    return render(request, "teaching/quizzes.html", {"scope": scope, **context})


@require_safe
def quiz(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    found = scope.get_quiz(lesson)
    cohort = scope.cohort.at_lesson(found.pk)
    report, summary = report_on_quizzes(cohort)[found.pk], quiz_summaries(cohort).get(found.pk)
    context = {"lesson": found, "report": report, "summary": summary, "enough": ENOUGH}
    return render(request, "teaching/quiz.html", {"scope": scope, **context})


@require_http_methods(["GET", "HEAD", "POST"])
def regrade(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    found = scope.get_quiz(lesson)
    versions = found.live_revision.question_versions.select_related("question").order_by("position")
    void = already_void = {version.question_id for version in versions if version.question.voided}
    data = request.POST if request.method == "POST" else request.GET
    if scope.rights.instructor:
        named = {v.question_id for v in versions if str(v.question_id) in data.getlist("switch")}
        void = already_void ^ named

    # The preview names what it was made from, so that nothing else is applied.
    basis = f"{found.published_id} {scope.course.pass_mark} {sorted(already_void)}"
    if request.method == "POST":
        if data.get("basis") != basis:
            messages.error(request, "The quiz changed after that preview, so nothing was regraded.")
            return redirect(request.path)
        changed = apply_regrade(scope.everyone, found, void, scope.user)
        messages.success(request, f"Regraded. {changed} attempt{pluralize(changed)} changed.")
        return redirect("teaching:quiz", course, lesson)

    plan = plan_regrade(scope.everyone, found, void)
    own_changes = ScoreChange.objects.filter(attempt__in=scope.everyone.attempts())
    history = found.regrades.select_related("instructor").order_by("-created_at")
    context = {
        "lesson": found,
        "plan": plan,
        "changes": Paginator(plan.changes, 100).get_page(request.GET.get("page")),
        "unmapped": plan.unmapped.items(),
        "switched": [v for v in versions if v.question_id in void ^ already_void],
        "basis": basis,
        "history": history.annotate(changed=Count("changes", filter=Q(changes__in=own_changes))),
    }
    return render(request, "teaching/regrade.html", {"scope": scope, **context})
