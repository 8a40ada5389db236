"""A learner's schedule as a calendar, at an address that works without signing in."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from icalendar import Calendar, Event

from accounts.links import absolute_url
from accounts.signatures import signature
from courses.forms import read_id
from courses.models import Role
from courses.schedule.timetable import class_timetable


def _token(role: Role) -> str:
    """It lasts through a move to another class, and ends with a removal or a new password."""
    secret = signature("calendar", f"{role.pk} {role.user.password}")
    return f"{role.pk}-{secret}"


def calendar_url(request: HttpRequest, role: Role) -> str:
    return absolute_url(request, reverse("learning:calendar", args=[_token(role)]))


def find_subscriber(token: str) -> Role | None:
    role_id = read_id(token.partition("-")[0])
    roles = Role.objects.filter(kind=Role.Kind.LEARNER, user__is_active=True)
    role = roles.filter(pk=role_id, course__archived=False).select_related("user", "course").first()
    return role if role and constant_time_compare(token, _token(role)) else None


def write_calendar(request: HttpRequest, role: Role) -> bytes:
    """Titles and times, and nothing else of the course."""
    course = role.course
    assert role.course_class_id
    calendar = Calendar(version="2.0", prodid="-//Parley//Schedule//EN")
    calendar.add("x-wr-calname", course.title)
    course_url = absolute_url(request, course.get_absolute_url())
    for each in class_timetable(course, role.course_class_id, role.user_id).events(course):
        event = Event()
        event.add("uid", f"{each.subject}-{each.happens.value}@{course_url}")
        event.add("dtstamp", timezone.now())
        event.add("dtstart", each.at)
        event.add("summary", each.summary)
        event.add("url", f"{course_url}{each.slug}/")
        calendar.add_component(event)
    return calendar.to_ical()
