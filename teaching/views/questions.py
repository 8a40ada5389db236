from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from learning.problems import open_reports
from quizzes.models import Acceptance
from quizzes.releases import release_key, withhold_key
from teaching.access import get_scope
from teaching.reports.background import read_summary
from teaching.reports.held_keys import key_statuses, waiting_keys
from teaching.reports.questions import report_on_quiz
from teaching.reports.quizzes import quiz_summaries
from teaching.reports.statistics import ENOUGH


@require_safe
def quizzes(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    if (summary := read_summary("quizzes", scope.cohort)) is None:
        return render(request, "teaching/working.html", {"scope": scope})
    rows = summary.figures
    flagged = [(quiz, item) for quiz, _, report in rows if report for item in report.items]
    flagged.sort(key=lambda pair: not pair[1].doubtful)
    context = {
        "rows": rows,
        "flagged": flagged,
        "anyone": any(taken for _, taken, _ in rows),
        "made_at": summary.made_at,
        "enough": ENOUGH,
        "waiting_keys": waiting_keys(scope),
    }
    return render(request, "teaching/quizzes.html", {"scope": scope, **context})


@require_safe
def quiz(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    found = scope.get_quiz(lesson)
    live = [each for each in scope.cohort.quizzes if each.id == found.pk]
    if not live:  # it was published this very moment
        raise Http404
    in_view = Q(course_class=None) | Q(course_class__in=scope.class_ids)
    accepted = Acceptance.objects.filter(in_view, question__lesson=found)
    context = {
        "lesson": found,
        "report": report_on_quiz(scope.cohort, live[0]),
        "summary": quiz_summaries(scope.cohort, live).get(found.pk),
        "enough": ENOUGH,
        "problems": list(open_reports(scope.course, scope.rights).filter(lesson=found)[:200]),
        "keys": key_statuses(scope, live),
        "acceptances": accepted.select_related("course_class"),
    }
    return render(request, "teaching/quiz.html", {"scope": scope, **context})


@require_POST
def release(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    found = scope.get_quiz(lesson)
    if "withhold" in request.POST:
        withhold_key(found, scope.class_ids)
        messages.success(request, "The key is hidden again.")
    else:
        # Only the classes that the page named: one made since then has yet to sit the quiz.
        named = [id_ for id_ in scope.class_ids if str(id_) in request.POST.getlist("classes")]
        release_key(found, named)
        messages.success(request, "The key is released.")
    return redirect(scope.url("quiz", lesson))
