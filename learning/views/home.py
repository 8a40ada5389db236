from typing import Any

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.timezone import get_current_timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from accounts.models import User
from courses.access import class_zone, outline_for, readable_courses, rights_in, timetable_for
from courses.models import Course, Role, Standing
from courses.progress import Outline
from courses.published import overview_of
from learning.context_processors import holds_role
from learning.outline import overdue_modules
from learning.problems import unread_replies
from learning.quiz_display import running_clocks
from learning.review_cards import due_cards
from learning.sharing import site_tags

COMING = 3  # events for each course


@require_safe
@cache_control(private=True, no_store=True)
def home(request: HttpRequest) -> HttpResponse:
    overviews = {course: overview_of(course) for course in readable_courses(request)}
    own = _own_courses(request, list(overviews))
    has_attempts = any(outline.standing.quizzes for outline in own.values())
    with_mcp = [course for course, overview in overviews.items() if overview.has_mcp]
    tagline = settings.SITE_TAGLINE
    if with_mcp and not tagline:
        tagline = _("Learn the Model Context Protocol by using it")
    oldest_with_mcp = min(with_mcp, key=lambda course: course.pk, default=None)
    # An operator who gives the site a line of their own may be teaching something else.
    first_course = None if settings.SITE_TAGLINE else oldest_with_mcp
    others = [course for course in overviews if course not in own]
    others.sort(key=lambda course: course != first_course)
    leaving = User.objects.exclude(deletion_requested_at=None)
    context = {
        "own": own.items(),
        "others": [(course, overviews[course]) for course in others],
        "tagline": tagline,
        "tags": site_tags(request, tagline),
        "has_mcp": bool(with_mcp),
        "has_exercises": any(overview.exercises for overview in overviews.values()),
        "has_quizzes": any(overview.quizzes for overview in overviews.values()),
        "first_course": first_course,
        "agendas": _agendas(request, own),
        "clocks": running_clocks(request) if has_attempts else [],
        "has_attempts": has_attempts,
        "due": len(due_cards(request, list(own))) if has_attempts else 0,
        "replies": unread_replies(request.user.pk).count() if request.user.pk else 0,
        "leaving": leaving.count() if request.user.is_superuser else 0,
        "may_author": holds_role(request, Role.Kind.AUTHOR),
    }
    return render(request, "learning/home.html", context)


def _own_courses(request: HttpRequest, courses: list[Course]) -> dict[Course, Outline]:
    """Those that the user has worked on, the latest first, and then those of their classes."""
    if request.user.pk is None:
        return {}
    standings = Standing.objects.filter(learner_id=request.user.pk)
    left = {course.pk: course for course in courses}
    own = {}
    for standing in standings.order_by(F("last_active").desc(nulls_last=True)):
        if course := left.pop(standing.course_id, None):
            own[course] = outline_for(request, course, standing)
    for course in left.values():
        if rights_in(request, course).class_id:
            own[course] = outline_for(request, course, Standing())
    return own


def _agendas(request: HttpRequest, own: dict[Course, Outline]) -> list[dict[str, Any]]:
    """What is overdue and what comes next, in each course where the user is in a class."""
    agendas = []
    for course, outline in own.items():
        if not rights_in(request, course).class_id:
            continue
        timetable = timetable_for(request, course)
        overdue, coming = overdue_modules(outline, timetable), timetable.coming(course)[:COMING]
        if overdue or coming:
            zone = class_zone(request, course) or get_current_timezone()
            agendas.append({"course": course, "overdue": overdue, "coming": coming, "zone": zone})
    return agendas
