import re
from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.timezone import get_current_timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from accounts.models import User
from courses.access import (
    class_zone,
    get_course,
    outline_for,
    readable_courses,
    rights_in,
    timetable_for,
)
from courses.models import Course, Role
from courses.published import overview_of
from learning.navigation import holds_role
from learning.outline import outline_modules
from learning.problems import open_reports, unread_replies
from learning.resuming import running_clocks, standings_of
from learning.reviewing import due_cards
from quizzes.readiness import readiness_of

# A description's first paragraph, if only its title's anchor stands before it.
OPENING = re.compile(r'(<span id="[^"]*"></span>)?\s*<p\b.*?</p>', re.S)
COMING = 4  # events on the course page


@require_safe
@cache_control(private=True, no_store=True)
def home(request: HttpRequest) -> HttpResponse:
    readable = readable_courses(request)
    courses = {course.pk: course for course in readable}
    begun, coming = [], _next_events(request, courses.values())
    for standing in standings_of(request):
        if course := courses.pop(standing.course_id, None):
            begun.append((course, outline_for(request, course, standing)))
    has_attempts = any(outline.standing.quizzes for _, outline in begun)
    leaving = User.objects.exclude(deletion_requested_at=None)
    context = {
        "may_author": holds_role(request, Role.Kind.AUTHOR),
        "has_mcp": any(overview_of(course).has_mcp for course in readable),
        "begun": begun,
        "coming": coming,
        "courses": courses.values(),
        "clocks": running_clocks(request) if has_attempts else [],
        "due": len(due_cards(request, [course for course, _ in begun])) if has_attempts else 0,
        "replies": unread_replies(request.user.pk).count() if request.user.pk else 0,
        "leaving": leaving.count() if request.user.is_superuser else 0,
    }
    return render(request, "learning/home.html", context)


def _next_events(request: HttpRequest, courses: Iterable[Course]) -> list[dict[str, Any]]:
    """One for each course where the user is in a class."""
    return [
        {
            "course": course,
            "event": event,
            "zone": class_zone(request, course) or get_current_timezone(),
        }
        for course in courses
        if rights_in(request, course).class_id
        for event in timetable_for(request, course).coming(course)[:1]
    ]


@require_safe
@cache_control(private=True, no_store=True)
def course(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    rights, outline = rights_in(request, course), outline_for(request, course)
    url, learner_id = course.get_absolute_url(), request.user.pk
    timetable = timetable_for(request, course)
    opening = OPENING.match(course.description_html)
    context: dict[str, Any] = {
        "course": course,
        "course_url": url,
        "opening": opening[0] if opening else "",
        "about": course.description_html[opening.end() if opening else 0 :].strip(),
        "rights": rights,
        "outline": outline,
        "modules": outline_modules(outline, url, timetable=timetable),
        "coming": timetable.coming(course)[:COMING],
        "up_next": outline.up_next,
        "clocks": running_clocks(request, course) if outline.standing.quizzes else [],
        "problems": open_reports(course, rights).count() if rights.staff else 0,
        "certificates": course.certificates.filter(learner_id=learner_id) if learner_id else [],
    }
    if learner_id and course.topics:
        readiness = readiness_of(course, [learner_id], outline.standing.quizzes)[learner_id]
        to_take = (e for e in outline.entries if e.id in readiness.untaken and not e.locked)
        hidden = [(e, readiness.hidden[e.id]) for e in outline.entries if e.id in readiness.hidden]
        context |= {"readiness": readiness, "to_take": next(to_take, None), "hidden": hidden}
    return render(request, "learning/course.html", context)
