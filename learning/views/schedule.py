from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone, translation
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from accounts.languages import language_for
from courses.access import STAFF, get_course, timetable_for
from courses.schedule.closes import percent_of
from learning.calendars import calendar_url, find_subscriber, write_calendar


@require_safe
@cache_control(private=True, no_store=True)
def schedule(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    places = course.roles.filter(user=request.user.pk).exclude(kind__in=STAFF)
    role = get_object_or_404(places[:1])
    context = {
        "course": course,
        "events": timetable_for(request, course).events(course),
        "now": timezone.now(),
        "percent": percent_of(course.pk, role.user_id),
        "calendar": calendar_url(request, role),
    }
    return render(request, "learning/schedule.html", context)


@require_safe
@cache_control(private=True, no_store=True)
def calendar(request: HttpRequest, token: str) -> HttpResponse:
    role = find_subscriber(token)
    if role is None:
        raise Http404
    with translation.override(language_for(role.user, role.course.language)):
        events = write_calendar(request, role)
    return HttpResponse(events, content_type="text/calendar; charset=utf-8")
