from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_safe

from courses.access import get_course
from learning.responses import HtmxRequest, go_to
from learning.reviewing import PRACTICE_SIZE, due_cards, open_cards, practice_cards
from quizzes.display import question_html
from quizzes.grading import is_right
from quizzes.models import Answer, QuestionVersion
from quizzes.review import record_review
from quizzes.sheets import fill_in, lay_out


def _ids(form: QueryDict, name: str) -> list[int]:
    values = form.get(name, "").split(",")[:PRACTICE_SIZE]
    return [
        int(value) for value in values if value.isascii() and value.isdigit() and len(value) < 19
    ]


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def review(request: HtmxRequest) -> HttpResponse:
    """Ask the next due question or, with `?practise=`, the next of the cards listed there."""
    practice = _ids(request.GET, "practise") if "practise" in request.GET else None
    context = _answer(request) if request.method == "POST" else _ask(request, practice)
    if context is None:
        return go_to(request, request.get_full_path())
    if practice is not None:
        rest = (
            practice[practice.index(context["card"].pk) + 1 :]
            if context.get("card") and context["card"].pk in practice
            else []
        )
        context |= {"practising": True, "rest": ",".join(map(str, rest)), "left": len(rest) + 1}
    template = "learning/review.html#card" if request.htmx else "learning/review.html"
    return render(request, template, context)


def _ask(request: HtmxRequest, practice: list[int] | None) -> dict[str, Any]:
    if practice is None:
        due = due_cards(request)
        card = due.first()
        context = (
            {"left": due.count()}
            if card
            else {"upcoming": open_cards(request).order_by("due_at").first()}
        )
    else:
        cards = {card.pk: card for card in open_cards(request).filter(pk__in=practice)}
        card, context = next((cards[pk] for pk in practice if pk in cards), None), {}
    if card is None:
        return context
    answer, stamp = _sheet(card)
    return context | {
        "card": card,
        "stamp": stamp,
        "title": answer.version.revision.title,
        "question": question_html(answer, 0),
    }


def _answer(request: HtmxRequest) -> dict[str, Any] | None:
    """Mark an answer. None means that the form is out of date, as after a double click."""
    card = open_cards(request).filter(pk__in=_ids(request.POST, "card")).first()
    if card is None:
        return None
    answer, stamp = _sheet(card)
    if stamp != request.POST.get("stamp"):
        return None
    fill_in([answer], request.POST)
    answer.right = is_right(answer.version.content, answer.picked)
    record_review(card, answer.right)
    question = question_html(answer, 0, closed=True, show_key=True)
    return {"card": card, "answer": answer, "question": question}


def _sheet(card: Any) -> tuple[Answer, str]:
    """The shuffle, and the stamp that names it, change with every answer."""
    version = (
        QuestionVersion.objects.select_related("revision")
        .only("data", "position", "question", "revision__quiz", "revision__title")
        .get(pk=card.version_id)
    )
    stamp = salted_hmac(__name__, f"{card.pk} {version.pk} {card.answered_at}").hexdigest()
    [answer] = lay_out([version], int(stamp, 16), shuffle=version.revision.rules.shuffle)
    return answer, stamp


@login_required
@require_safe
def practise(request: HtmxRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    if cards := practice_cards(request, course, request.GET.get("topic", "")):
        return redirect(f"{reverse('learning:review')}?practise={','.join(map(str, cards))}")
    messages.info(
        request, "Practice draws on the quizzes that you have taken. Take one in this topic first."
    )
    return redirect(course)
