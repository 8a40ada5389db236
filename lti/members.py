"""An LMS's course as a class, and its people's roles in that class."""

from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from courses.locks import lock_course
from courses.models import Course, CourseClass, Role
from lti.attributions import note_arrival, note_leaving
from lti.models import Identity, Link, Member, Platform, Score
from lti.schemas import Launch
from teaching.classes.leavers import delete_ended_links
from teaching.classes.members import join_class, remove_learners

LEARNER, INSTRUCTOR, GUEST = Role.Kind.LEARNER, Role.Kind.INSTRUCTOR, Role.Kind.GUEST


def links_of(platform: Platform, launch: Launch) -> QuerySet[Link]:
    """One for each course here that the LMS's course uses, and still may."""
    return platform.links.filter(
        deployment=launch.deployment, context=launch.context.id, course__in=platform.courses()
    )


def free_name(course: Course, title: str) -> str:
    title = title[:90].strip()
    taken = set(course.classes.values_list("name", flat=True))
    names = (title if number == 1 else f"{title} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


@transaction.atomic
def make_link(
    identity: Identity, launch: Launch, course: Course, name: str, ready: CourseClass | None = None
) -> Link:
    """Make the LMS's course the class `ready`, or a new class, unless it is one already."""
    lock_course(course)
    link = links_of(identity.platform, launch).filter(course=course).first()
    if link is None:
        link = identity.platform.links.create(
            deployment=launch.deployment,
            context=launch.context.id,
            course=course,
            course_class=ready or course.classes.create(name=free_name(course, name)),
        )
    _admit(link, identity.user, launch)
    return link


def follow_launch(identity: Identity, launch: Launch) -> None:
    """Its role counts in the class that it opens, and in the LMS course's other classes."""
    joined = Q(pk__in=identity.user.lms_places.values("link"))
    for link in links_of(identity.platform, launch).filter(joined | Q(course=launch.target.course)):
        _admit(link, identity.user, launch)


def was_demoted_since(identity: Identity, launch: Launch) -> bool:
    places = identity.user.lms_places.filter(link__in=links_of(identity.platform, launch))
    return launch.kind == INSTRUCTOR and places.exclude(kind=INSTRUCTOR).exists()


@transaction.atomic
def _admit(link: Link, user: User, launch: Launch) -> None:
    has_news = _note_services(link, launch)
    member, _ = Member.objects.select_for_update().get_or_create(link=link, user=user)
    # Moodle's "Switch role to" looks like a demotion, until the roster tells them apart.
    may_be_looking = launch.kind == LEARNER and member.listed_as == INSTRUCTOR
    if has_news or launch.may_link or may_be_looking:
        link.hurry(lists=True)
    elif member.kind != launch.kind:
        link.hurry()
    member.kind = GUEST if may_be_looking else launch.kind
    member.launched_at = timezone.now()
    member.save()
    place(member)


def _note_services(link: Link, launch: Launch) -> bool:
    """Keep the LMS course's title, and where its roster and gradebook are. Say if any is new."""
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
    return bool(changed)


@transaction.atomic
def place(member: Member) -> None:
    """Give a member the one role that their kind says. Whatever that is, their work stays."""
    link, user = member.link, member.user
    held = link.course_class.roles.filter(user=user)
    kinds = set(held.values_list("kind", flat=True))
    if kinds == {member.kind}:
        return
    if LEARNER in kinds and member.kind != LEARNER:
        note_leaving(user, link.course_id)
        remove_learners(link.course_class, [user.pk])
    held.exclude(kind=member.kind).delete()
    if member.kind in (INSTRUCTOR, GUEST):
        link.course_class.roles.get_or_create(course_id=link.course_id, user=user, kind=member.kind)
        return
    if kinds & {INSTRUCTOR, GUEST}:
        delete_ended_links(user)
    # Someone who takes the course again stays in this term's class, whichever link they open.
    later = user.lms_places.filter(link__course=link.course_id, kind=LEARNER, pk__gt=member.pk)
    if member.kind == LEARNER and not later.exists():
        note_leaving(user, link.course_id)
        join_class(user, link.course_class)
        note_arrival(user, link.course_id)
        # Moodle deletes the grades of someone who leaves, and they may be coming back.
        Score.objects.filter(column__link=link, learner=user).update(sent_at=None)


@transaction.atomic
def dismiss_staff(link: Link) -> None:
    """For when the LMS may no longer use the course. Learners keep their class."""
    for member in link.members.filter(kind=INSTRUCTOR):
        member.kind = ""
        member.save()
        place(member)
