"""The instructor's pages: which LMS may use a course, and what has reached it."""

from collections import Counter, defaultdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import User
from courses.forms import read_id
from courses.models import Lesson
from lti.attributions import count_in, left_out
from lti.columns import ask_for_column
from lti.grades import cells_of
from lti.members import dismiss_staff
from lti.models import Link, Offer, Platform, Score
from lti.schemas import COLUMN_SCOPE
from teaching.access import get_course_scope, get_scope

SHOWN = 100
Titles = dict[int | None, str]  # of the columns that a class could have, by lesson


@never_cache
@require_safe
def status(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    links = Link.objects.filter(course_class__in=scope.classes).order_by("course_class__name")
    context = {
        "scope": scope,
        "links": links.select_related("platform", "course_class"),
        "leaving_out": [link for link in links if left_out(link).exclude(share=None).exists()],
        "platforms": Platform.objects.all(),
        "offered": set(
            Offer.objects.filter(course=scope.course).values_list("platform", flat=True)
        ),
    }
    return render(request, "lti/status.html", context)


@require_POST
def offers(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_course_scope(request, course)
    for platform in Platform.objects.all():
        links = platform.links.filter(course=scope.course)
        if request.POST.get("allow") == str(platform.pk):
            platform.offers.get_or_create(course=scope.course)
            links.hurry(lists=True)
            messages.success(request, f"Teachers in {platform} can now link to this course.")
        elif request.POST.get("withdraw") == str(platform.pk):
            platform.offers.filter(course=scope.course).delete()
            for link in links:
                if not link.is_allowed():
                    dismiss_staff(link)
            messages.success(request, f"{platform} can no longer use this course.")
    return redirect("lti:status", course)


@never_cache
@require_http_methods(["GET", "POST"])
def class_status(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    link = get_object_or_404(Link, course_class=scope.get_class(class_id))
    titles = {None: "The course’s grade"} | {quiz.id: quiz.title for quiz in scope.cohort.quizzes}
    if request.method == "POST":
        _follow_button(request.POST, link, titles)
        messages.success(request, "Parley will do that within a minute.")
        return redirect(request.path)
    context = {
        "scope": scope,
        "link": link,
        "may_add": COLUMN_SCOPE in link.scopes,
        "left_out": _left_out_by_learner(link),
    }
    return render(request, "lti/class_status.html", context | _progress(link, titles))


def _follow_button(posted: QueryDict, link: Link, titles: Titles) -> None:
    for lesson_id in titles:
        if posted.get("add") == str(lesson_id or "course"):
            ask_for_column(link, lesson_id)
    if "again" in posted:
        Score.objects.filter(column__link=link).update(sent_at=None)
    count_in(link, [read_id(text) for text in posted.get("count", "").split()])
    link.hurry(lists=True)


def _left_out_by_learner(link: Link) -> dict[User | None, dict[Lesson, float | None]]:
    """The best score that is left out at each quiz."""
    attempts = left_out(link).exclude(share=None).select_related("learner", "lesson")
    best: dict[User | None, dict[Lesson, float | None]] = {}
    for attempt in attempts.order_by("learner__name", "lesson__title", "share"):
        best.setdefault(attempt.learner, {})[attempt.lesson] = attempt.share
    return best


def _progress(link: Link, titles: Titles) -> dict[str, object]:
    """Each column's counts, and the first of the grades that have not arrived."""
    counts: dict[int | None, Counter[str]] = defaultdict(Counter)
    unsent = []
    for cell in cells_of(link):
        counts[cell.column.lesson_id][cell.state] += 1
        if cell.state != "sent":
            unsent.append(cell)
    unsent = sorted(unsent, key=lambda cell: cell.state)[:SHOWN]
    learners = User.objects.in_bulk({cell.learner_id for cell in unsent})
    present = set(link.columns.values_list("lesson", flat=True))
    return {
        "rows": [
            {"id": id_, "title": title, "has_column": id_ in present, "counts": dict(counts[id_])}
            for id_, title in titles.items()
        ],
        "unsent": [
            {"cell": c, "learner": learners[c.learner_id], "title": titles[c.column.lesson_id]}
            for c in unsent
        ],
    }
