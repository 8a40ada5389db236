"""Who may read, write and teach a course."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils import timezone

from courses.lookups import look_up
from courses.models import Course, CourseClass, Lesson, Role, Standing
from courses.progress import Outline, outline_of, read_standing
from courses.schedule.timetable import Timetable, class_timetable, outsider_timetable
from courses.schedule.windows import is_scheduled

STAFF = {Role.Kind.AUTHOR, Role.Kind.INSTRUCTOR}


class SignInNeeded(Http404):
    """A visitor asked for something that they might see once signed in."""


@dataclass(frozen=True)
class Rights:
    read: bool
    author: bool
    instructor: bool  # of the whole course
    taught_classes: frozenset[int]
    class_id: int | None  # where they are a learner or a guest

    @property
    def teaches(self) -> bool:
        return self.instructor or bool(self.taught_classes)

    @property
    def staff(self) -> bool:
        return self.author or self.teaches


def roles_of(request: HttpRequest) -> list[Role]:
    """Return the roles that count for this request. They are read once."""
    if "_roles" not in vars(request):
        user_id = request.user.pk
        limit_roles(request, look_up(Role, user_id=user_id) if user_id else [])
    return vars(request)["_roles"]


def limit_roles(request: HttpRequest, roles: list[Role]) -> None:
    """Let only these of the user's roles count, until the request ends."""
    vars(request)["_roles"] = roles


def rights_in(request: HttpRequest, course: Course) -> Rights:
    roles = [role for role in roles_of(request) if role.course_id == course.pk]
    held = [(role.kind, role.course_class_id) for role in roles]
    administrator = request.user.is_superuser
    staff = administrator or any(kind in STAFF for kind, _ in held)
    admitted = bool(held) or course.access in _open_to(request)
    return Rights(
        read=staff or (admitted and not course.archived),
        author=administrator or (Role.Kind.AUTHOR, None) in held,
        instructor=administrator or (Role.Kind.INSTRUCTOR, None) in held,
        taught_classes=frozenset(c for kind, c in held if c and kind == Role.Kind.INSTRUCTOR),
        class_id=next((c for kind, c in held if kind not in STAFF), None),
    )


def _open_to(request: HttpRequest) -> list[str]:
    signed_in = [Course.Access.SIGNED_IN] if request.user.is_authenticated else []
    return [Course.Access.PUBLIC, *signed_in]


def readable_courses(request: HttpRequest) -> list[Course]:
    """The courses to list, search and review. Archived ones are left out, for staff too."""
    courses = Course.objects.filter(archived=False).defer("description", "description_html")
    return [course for course in courses if rights_in(request, course).read]


def refusal(request: HttpRequest) -> Http404:
    """The same answer for a course that is private and one that does not exist."""
    return Http404() if request.user.is_authenticated else SignInNeeded()


def get_course(request: HttpRequest, slug: str) -> Course:
    """Return a course that the user may read, and show times in their class's zone."""
    found = look_up(Course, slug=slug)
    if not found or not rights_in(request, found[0]).read:
        raise refusal(request)
    [course] = found
    if zone := class_zone(request, course):
        timezone.activate(zone)  # until the request ends
    return course


def class_zone(request: HttpRequest, course: Course) -> ZoneInfo | None:
    """A learner who has chosen no time zone reads a scheduled course in their class's."""
    if getattr(request.user, "time_zone", "") or not is_scheduled(course):
        return None
    class_id = rights_in(request, course).class_id
    found = CourseClass.objects.filter(pk=class_id).first() if class_id else None
    return found.zone if found else None


def timetable_for(request: HttpRequest, course: Course) -> Timetable:
    """Read once per request. Nothing waits for staff."""
    if not is_scheduled(course):
        return Timetable()
    tables = vars(request).setdefault("_timetables", {})
    if course.pk not in tables:
        tables[course.pk] = _timetable(rights_in(request, course), course, request.user.pk)
    return tables[course.pk]


def _timetable(rights: Rights, course: Course, user_id: int | None) -> Timetable:
    if rights.class_id and user_id:
        table = class_timetable(course, rights.class_id, user_id)
        return replace(table, waiting={}) if rights.staff else table
    return Timetable() if rights.staff else outsider_timetable(course)


def outline_for(request: HttpRequest, course: Course, standing: Standing | None = None) -> Outline:
    """Return the course's lessons with this user's ticks and locks. Pass a standing at hand."""
    in_turn = course.sequential and not rights_in(request, course).staff
    standing = standing or read_standing(course, request.user.pk)
    return outline_of(course, standing, timetable_for(request, course), in_turn=in_turn)


def locked_lessons(request: HttpRequest, course: Course) -> set[int]:
    """Those that have yet to open, or whose turn has not come."""
    if not course.sequential:
        return set(timetable_for(request, course).waiting)
    return {entry.id for entry in outline_for(request, course).entries if entry.locked}


def readable_lessons(request: HttpRequest) -> QuerySet[Lesson]:
    """Every live, unlocked lesson that the user may read, in any course."""
    courses = readable_courses(request)
    locked = set().union(*(locked_lessons(request, course) for course in courses))
    return Lesson.objects.live().filter(course__in=courses).exclude(pk__in=locked)


def may_read_lesson(request: HttpRequest, lesson: Lesson) -> bool:
    """Say whether a lesson that came from `Lesson.objects.live()` is open to the user."""
    course = lesson.course
    return rights_in(request, course).read and lesson.pk not in locked_lessons(request, course)
