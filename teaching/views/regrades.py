"""Regrading by a corrected key, voiding a question and accepting a typed answer."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from jobs.running import Busy, run_at_once, start
from jobs.views import follow
from quizzes.display import question_html
from quizzes.marking import pass_mark_of
from quizzes.models import Answer, Attempt
from teaching import tasks
from teaching.access import Scope, get_course_scope, get_scope
from teaching.regrades.corrected_keys import CorrectKeys
from teaching.regrades.forms import AcceptForm, EarlierForm
from teaching.regrades.plans import PLANNED_AT_ONCE, Plan, basis_of, plans_for
from teaching.regrades.rulings import Accept, Ruling, Void
from teaching.reports.learners import PAGE_SIZE

FEW_ANSWERS = 1000  # are regraded within the request


@require_http_methods(["GET", "HEAD", "POST"])
def regrade(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    quiz = scope.get_quiz(lesson)
    ruling = CorrectKeys(scope.cohort, quiz, pass_mark_of(quiz))
    forms = [EarlierForm(earlier, request.GET) for earlier in ruling.earlier]
    ruling.decisions = [form.decision for form in forms if form.decision]
    if request.method == "POST":
        return _apply(request, scope, ruling)
    context = _preview(request, scope, ruling)
    context["new_keys"] = ruling.new_keys(context["plan"])
    context["unmapped"] = ruling.unmapped(context["plan"]).items()
    context["earlier"] = [(form, question_html(form.answer, None)) for form in forms]
    return render(request, "teaching/regrade.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def void(request: HttpRequest, course: str, lesson: str, question_id: int) -> HttpResponse:
    scope = get_course_scope(request, course)
    quiz = scope.get_quiz(lesson)
    question = get_object_or_404(quiz.questions, pk=question_id)
    ruling = Void(scope.everyone, quiz, question.pk, void="undo" not in request.GET)
    if request.method == "POST":
        return _apply(request, scope, ruling)
    context = _preview(request, scope, ruling) | {"question": question}
    return render(request, "teaching/void.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def accept(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope, form = get_scope(request, course), AcceptForm(request.GET)
    quiz = scope.get_quiz(lesson)
    if not form.is_valid():
        raise BadRequest("The address must name a question, its blank and the text.")
    question = get_object_or_404(quiz.questions, pk=form.cleaned_data["question"])
    if not question.versions.latest("id").kind.takes_text:
        raise Http404
    part, text = form.cleaned_data["part"], form.cleaned_data["text"]
    ruling = Accept(scope.cohort, quiz, question.pk, part, text, accept="undo" not in request.GET)
    if request.method == "POST":
        return _apply(request, scope, ruling)
    context = _preview(request, scope, ruling) | {"question": question}
    return render(request, "teaching/accept.html", context)


def _preview(request: HttpRequest, scope: Scope, ruling: Ruling) -> dict[str, Any]:
    plan = next(plans_for(ruling), Plan())
    page = Paginator(plan.changes, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = Attempt.objects.select_related("learner").in_bulk([old.pk for old, _ in page])
    own = None if scope.cohort.class_ids is None else Q(changes__attempt__in=ruling.attempts())
    history = ruling.lesson.regrades.select_related("instructor").order_by("-created_at")
    submitted = len(ruling.submitted_ids)
    sample = PLANNED_AT_ONCE if submitted > PLANNED_AT_ONCE else None
    return {
        "scope": scope,
        "lesson": ruling.lesson,
        "ruling": ruling,
        "plan": plan,
        "submitted": submitted,
        "sample": sample,
        "worth_applying": sample or plan.learner_ids or ruling.is_new,
        "page": page,
        "changes": [(shown[old.pk], new) for old, new in page if old.pk in shown],
        "basis": basis_of(ruling.lesson),
        "history": history.annotate(changed=Count("changes", filter=own)),
    }


def _apply(request: HttpRequest, scope: Scope, ruling: Ruling) -> HttpResponse:
    job = tasks.regrade_job(
        ruling.lesson,
        ruling=ruling.as_data(),
        basis=request.POST.get("basis", ""),
        reason=request.POST.get("reason", "").strip()[:300],
    )
    job.user = scope.user
    job.next_url, job.back_url = scope.url("quiz", ruling.lesson.slug), request.get_full_path()
    has_many = Answer.objects.filter(attempt__in=ruling.attempts())[FEW_ANSWERS:].exists()
    # One that was cut off is finished first, however large it is.
    run = start if has_many or scope.regrading else run_at_once
    try:
        return follow(request, run(tasks.regrade, job))
    except Busy:
        messages.error(request, "This quiz is being regraded. Apply yours when that has finished.")
        return redirect(job.back_url)
