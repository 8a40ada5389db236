"""Regrading, voiding, accepting a typed answer, setting one mark, and releasing a key."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from jobs.models import Job
from jobs.running import Busy, run_at_once, start
from jobs.views import follow
from quizzes.display import question_html
from quizzes.kinds.base import Pick
from quizzes.marking import pass_mark_of
from quizzes.models import Answer, Attempt, Override
from quizzes.releases import release_key, withhold_key
from teaching import tasks
from teaching.access import Scope, get_scope
from teaching.regrades.applying import lock_quiz
from teaching.regrades.corrected_keys import CorrectKeys
from teaching.regrades.forms import AcceptForm, EarlierForm, OverrideForm
from teaching.regrades.plans import PLANNED_AT_ONCE, Plan, Ruling, basis_of, plan_latest
from teaching.regrades.rulings import Accept, Void, override_mark

FEW_ANSWERS = 1000  # are regraded within the request


@require_http_methods(["GET", "HEAD", "POST"])
def regrade(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    ruling = CorrectKeys(scope.cohort, scope.get_quiz(lesson))
    forms = [EarlierForm(earlier, request.GET) for earlier in ruling.earlier]
    for form in forms:
        if form.decision:
            ruling.decide(form.earlier.version, form.decision)
    if request.method == "POST":
        return _apply(request, scope, ruling)
    plan = plan_latest(ruling)
    context = {
        "new_keys": ruling.new_keys(plan),
        "unmapped": ruling.unmapped(plan).items(),
        "pass_mark": pass_mark_of(ruling.lesson),
        "earlier": [(form, question_html(form.answer, None)) for form in forms],
    }
    return render(
        request, "teaching/regrade.html", _preview(request, scope, ruling, plan) | context
    )


@require_http_methods(["GET", "HEAD", "POST"])
def void(request: HttpRequest, course: str, lesson: str, question_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    scope.need_whole_course()
    found = scope.get_quiz(lesson)
    question = get_object_or_404(found.questions, pk=question_id)
    ruling = Void(scope.everyone, found, question, void="undo" not in request.GET)
    return _rule(request, scope, ruling, "teaching/void.html")


@require_http_methods(["GET", "HEAD", "POST"])
def accept(request: HttpRequest, course: str, lesson: str) -> HttpResponse:
    scope, form = get_scope(request, course), AcceptForm(request.GET)
    found = scope.get_quiz(lesson)
    if not form.is_valid():
        raise BadRequest("The address must name a question, its blank and the text.")
    question = get_object_or_404(found.questions, pk=form.cleaned_data["question"])
    if not question.versions.latest("id").kind.takes_text:
        raise Http404
    pick = Pick(form.cleaned_data["part"], form.cleaned_data["text"])
    ruling = Accept(scope.cohort, found, question, pick, accept="undo" not in request.GET)
    return _rule(request, scope, ruling, "teaching/accept.html")


def _rule(request: HttpRequest, scope: Scope, ruling: Ruling, template: str) -> HttpResponse:
    if request.method == "POST":
        return _apply(request, scope, ruling)
    return render(request, template, _preview(request, scope, ruling, plan_latest(ruling)))


def _preview(request: HttpRequest, scope: Scope, ruling: Ruling, plan: Plan) -> dict[str, Any]:
    own = None if scope.cohort.class_ids is None else Q(changes__attempt__in=ruling.attempts())
    history = ruling.lesson.regrades.select_related("instructor").order_by("-created_at")
    submitted = ruling.attempts().submitted().count()
    sample = PLANNED_AT_ONCE if submitted > PLANNED_AT_ONCE else None
    return {
        "scope": scope,
        "lesson": ruling.lesson,
        "ruling": ruling,
        "plan": plan,
        "submitted": submitted,
        "sample": sample,
        "worth_applying": sample or plan.learner_ids or ruling.is_new,
        "changes": Paginator(plan.changes, 100).get_page(request.GET.get("page")),
        "basis": basis_of(ruling.lesson),
        "history": history.annotate(changed=Count("changes", filter=own)),
    }


def _apply(request: HttpRequest, scope: Scope, ruling: Ruling) -> HttpResponse:
    lesson, class_ids = ruling.lesson, ruling.cohort.class_ids
    job = Job(
        user=scope.user,
        title=f"Regrading {lesson}",
        subject=f"quiz {lesson.pk}",
        arguments={
            "lesson": lesson.pk,
            "classes": None if class_ids is None else sorted(class_ids),
            "kind": type(ruling).__name__,
            "ruling": ruling.as_data(),
            "basis": request.POST.get("basis", ""),
            "reason": request.POST.get("reason", "").strip()[:300],
        },
        next_url=_quiz_url(scope, lesson.slug),
        back_url=request.get_full_path(),
        if_broken="The regrade stopped on an error. Apply it again to do what is left.",
    )
    is_long = Answer.objects.filter(attempt__in=ruling.attempts())[FEW_ANSWERS:].exists()
    try:
        job = start(tasks.regrade, job) if is_long else run_at_once(tasks.regrade, job)
    except Busy:
        messages.error(request, "This quiz is being regraded. Apply yours when that has finished.")
        return redirect(job.back_url)
    return follow(request, job)


def _quiz_url(scope: Scope, lesson: str) -> str:
    return reverse("teaching:quiz", args=[scope.course.slug, lesson]) + scope.query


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
    return redirect(_quiz_url(scope, lesson))


@require_http_methods(["GET", "HEAD", "POST"])
def attempt(request: HttpRequest, course: str, attempt_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    attempts = scope.everyone.attempts().select_related("learner", "lesson", "revision")
    found = get_object_or_404(attempts, pk=attempt_id)
    faulty = _override(request, scope, found) if request.method == "POST" else None
    if request.method == "POST" and faulty is None:
        messages.success(request, "The mark is saved.")
        return redirect(request.path)
    rows = []
    for number, answer in enumerate(found.paper, start=1):
        html = question_html(answer, number, closed=True, show_key=True, own=False)
        own = faulty if faulty and faulty.answer.position == answer.position else None
        rows.append((answer, html, own or OverrideForm(answer)))
    overrides = Override.objects.filter(answer__attempt=found)
    context = {
        "attempt": found,
        "rows": rows,
        "changes": found.score_changes.select_related("regrade__instructor").order_by("pk"),
        "overrides": overrides.select_related("instructor", "answer"),
    }
    return render(request, "teaching/attempt.html", {"scope": scope, **context})


@transaction.atomic
def _override(request: HttpRequest, scope: Scope, attempt: Attempt) -> OverrideForm | None:
    """Return the form if it is faulty."""
    lock_quiz(attempt.lesson)
    answers = {str(answer.position): answer for answer in attempt.paper}
    if (answer := answers.get(request.POST.get("position", ""))) is None:
        raise BadRequest("The form must name one of the attempt's answers.")
    form = OverrideForm(answer, request.POST)
    if not form.is_valid():
        return form
    override_mark(attempt, answer.position, form.credit, form.cleaned_data["reason"], scope.user)
    return None
