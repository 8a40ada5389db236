from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_safe

from courses.access import get_course, readable_courses
from learning.htmx import HtmxRequest, go_to
from learning.quiz_form import posted_changes
from learning.review_cards import (
    PRACTICE_SIZE,
    CardRow,
    ask,
    due_cards,
    hidden_quizzes,
    open_cards,
    practice_cards,
)
from quizzes.changes import fill_in
from quizzes.display import question_html
from quizzes.marking import mark_answer, read_rulings
from quizzes.models import Card
from quizzes.review import record_review, returns_at


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def review(request: HtmxRequest) -> HttpResponse:
    """Ask the next due question or, with `?practise=`, the next of the cards listed there."""
    practising = "practise" in request.GET
    queue = _listed(request) if practising else due_cards(request, readable_courses(request))
    context = _answer(request, queue) if request.method == "POST" else _ask(request, queue)
    if context is None:
        return go_to(request, request.get_full_path())
    template = "learning/review.html#card" if request.htmx else "learning/review.html"
    return render(request, template, context | {"practising": practising})


def _listed(request: HtmxRequest) -> list[CardRow]:
    rows = {str(row.id): row for row in open_cards(request)}
    listed = request.GET["practise"].split(",")[:PRACTICE_SIZE]
    return [rows[id_] for id_ in listed if id_ in rows]


def _ask(request: HtmxRequest, queue: list[CardRow]) -> dict[str, Any]:
    if not queue:
        cards = Card.objects.filter(pk__in=[row.id for row in open_cards(request)])
        next_due = min(map(returns_at, cards.defer("schedule")), default=None)
        return {"next_due": next_due, "hidden": hidden_quizzes(request)}
    asked = ask(queue[0])
    return {
        "asked": asked,
        "left": len(queue),
        "question": question_html(asked.answer, None),
        "language": asked.language,
    }


def _answer(request: HtmxRequest, queue: list[CardRow]) -> dict[str, Any] | None:
    """Mark an answer. None means that the form is out of date, as after a double click."""
    row = next((row for row in queue if str(row.id) == request.POST.get("card")), None)
    asked = ask(row) if row else None
    if asked is None or asked.stamp != request.POST.get("stamp"):
        return None
    answer = asked.answer
    fill_in([answer], posted_changes(request))
    lesson_id = answer.version.revision.lesson_id
    mark_answer(answer, read_rulings(lesson_id, request.user.pk, [answer], outdated=False))
    record_review(asked.card, answer.right)
    return {
        "answer": answer,
        "question": question_html(answer, None, closed=True, show_key=True),
        "language": asked.language,
        "rest": ",".join(str(other.id) for other in queue[:PRACTICE_SIZE] if other != row),
    }


@login_required
@require_safe
def practise(request: HtmxRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    if cards := practice_cards(request, course, request.GET.get("topic", "")):
        return redirect(f"{reverse('learning:review')}?practise={','.join(map(str, cards))}")
    messages.info(
        request, _("Practice draws on quizzes that you have taken. Take one in this topic.")
    )
    return redirect(course)
