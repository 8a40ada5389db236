"""An LMS's course as a class, and its people's roles in that class."""

from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from courses.locks import lock_course
from courses.models import Course, CourseClass, Role
from lti.messages import Launch
from lti.models import Link, Member, Platform
from teaching.classes.members import join_class, remove_learners

LEARNER = Role.Kind.LEARNER


def links_of(platform: Platform, launch: Launch) -> QuerySet[Link]:
    """One for each course here that the LMS's course uses."""
    return platform.links.filter(deployment=launch.deployment, context=launch.context.id)


def free_name(course: Course, title: str) -> str:
    title = title[:90].strip()
    taken = set(course.classes.values_list("name", flat=True))
    names = (title if number == 1 else f"{title} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


@transaction.atomic
def make_link(
    platform: Platform, launch: Launch, course: Course, name: str, ready: CourseClass | None = None
) -> Link:
    """Make the LMS's course the class `ready`, or a new class, unless it is one already."""
    lock_course(course)
    if link := links_of(platform, launch).filter(course=course).first():
        return link
    return platform.links.create(
        deployment=launch.deployment,
        context=launch.context.id,
        title=launch.title,
        course=course,
        course_class=ready or course.classes.create(name=free_name(course, name)),
    )


@transaction.atomic
def admit(link: Link, user: User, launch: Launch) -> None:
    """Take from a launch who this is in the class, and where the LMS's services are."""
    learned: dict[str, object] = {"title": launch.title}
    if launch.roster:
        learned["roster_url"] = launch.roster.context_memberships_url
    if launch.gradebook:
        learned["columns_url"] = launch.gradebook.lineitems or ""
        learned["scopes"] = launch.gradebook.scope
    changed = [name for name, value in learned.items() if getattr(link, name) != value]
    for name in changed:
        setattr(link, name, learned[name])
    link.save(update_fields=changed)

    member, _ = Member.objects.select_for_update().get_or_create(link=link, user=user)
    if changed or launch.may_link:
        link.hurry(lists=True)
    elif member.kind != launch.kind:
        link.hurry()
    member.kind, member.launched_at = launch.kind, timezone.now()
    member.save()
    place(member)


@transaction.atomic
def place(member: Member) -> None:
    """Give a member the one role that their kind says. Whatever that is, their work stays."""
    link, user = member.link, member.user
    held = link.course_class.roles.filter(user=user)
    kinds = set(held.values_list("kind", flat=True))
    if kinds == {member.kind}:
        return
    if LEARNER in kinds and member.kind != LEARNER:
        remove_learners(link.course_class, [user.pk])
    held.exclude(kind=member.kind).delete()
    if member.kind == LEARNER:
        # Someone who takes the course again stays in this term's class, whichever link they open.
        places = user.lms_places.filter(link__course=link.course_id, kind=LEARNER)
        if not places.filter(pk__gt=member.pk).exists():
            join_class(user, link.course_class)
    elif member.kind:
        link.course_class.roles.get_or_create(course_id=link.course_id, user=user, kind=member.kind)


@transaction.atomic
def dismiss_staff(link: Link) -> None:
    """For when the LMS may no longer use the course. Learners keep their class."""
    teachers = link.members.filter(kind=Role.Kind.INSTRUCTOR)
    for member in teachers:
        member.kind = ""
        member.save()
        place(member)
