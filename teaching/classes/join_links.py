"""A class's join link, which admits anyone for as long as its maker teaches the class."""

from django.db import transaction
from django.utils import timezone

from accounts.email_ownership import has_proven_address
from accounts.models import User
from courses.models import CourseClass, Role, Window
from teaching.classes.members import join_class
from teaching.models import JoinLink, new_token


def working_token(course_class: CourseClass) -> str:
    """Return the token of the class's join link, or "" if it has none that works."""
    ended = JoinLink.objects.ended().filter(course_class=course_class)
    return "" if ended.exists() else course_class.join_token


@transaction.atomic
def make_join_link(course_class: CourseClass, by: User) -> None:
    """A link that works stays as it is."""
    course_class.refresh_from_db(fields=["join_token"])
    if not working_token(course_class):
        revoke_join_link(course_class)
        JoinLink.objects.create(course_class=course_class, made_by=by)
        course_class.join_token = new_token()
        course_class.save(update_fields=["join_token"])


@transaction.atomic
def revoke_join_link(course_class: CourseClass) -> None:
    JoinLink.objects.filter(course_class=course_class).delete()
    course_class.join_token = ""
    course_class.save(update_fields=["join_token"])


@transaction.atomic
def replace_join_link(course_class: CourseClass) -> None:
    """It keeps its maker, so one that has ended stays ended."""
    JoinLink.objects.filter(course_class=course_class).update(created_at=timezone.now())
    with_link = CourseClass.objects.filter(pk=course_class.pk).exclude(join_token="")
    with_link.update(join_token=new_token())


def is_shut_out(user: User, course_class: CourseClass) -> bool:
    """They were removed from this class, or from another while this link was already out."""
    removal = user.removals.filter(course_class__course_id=course_class.course_id).first()
    if removal is None:
        return False
    newer = JoinLink.objects.filter(course_class=course_class, created_at__gt=removal.removed_at)
    return removal.course_class_id == course_class.pk or not newer.exists()


def is_held(user: User, course_class: CourseClass) -> bool:
    """Where anything opens or closes, a learner may not pick another class's times."""
    elsewhere = user.roles.filter(course=course_class.course, kind=Role.Kind.LEARNER)
    present = elsewhere.exclude(course_class=course_class).first()
    if present is None:
        return False
    windows = Window.objects.filter(course_class__in=[present.course_class_id, course_class.pk])
    return windows.exclude(lesson=None, opens_at=None).exists()


@transaction.atomic
def join_by_link(user: User, course_class: CourseClass) -> None:
    """If the roster has an address that they have proven, this uses up that invitation too."""
    own = course_class.invitations.pending().filter(kind=Role.Kind.LEARNER, email=user.email)
    invitation = own.first() if has_proven_address(user) else None
    join_class(user, course_class, invitation.student_id if invitation else "")
    if invitation:
        invitation.delete()
