"""Ending the links that someone made, and replacing those that they know, when they lose a role."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import User
from courses.models import CourseClass, Role
from courses.pacing import Pace
from teaching.classes.join_links import replace_join_link, revoke_join_link, working_token
from teaching.models import Invitation, JoinLink, new_token

REPLACED = "The links that they knew are replaced. Tell the classes’ instructors."


class Links(NamedTuple):
    invitations: list[Invitation]
    classes: list[CourseClass]  # for their join links


@transaction.atomic
def remove_staff(role: Role) -> Links:
    """Return the course's links that ended with the role."""
    own = role.course.invitations.filter(invited_by=role.user_id)
    before = list(own.pending())
    Role.objects.filter(pk=role.pk).delete()
    classes = delete_ended_links(role.user)
    left = set(own.values_list("pk", flat=True))
    return Links(
        [invitation for invitation in before if invitation.pk not in left],
        [each for each in classes if each.course_id == role.course_id],
    )


@transaction.atomic
def try_removing(role: Role) -> tuple[Links, Links]:
    """What `remove_staff` would end, and the colleagues' links that they could have copied."""
    ended = remove_staff(role)
    lost = role.course.classes.exclude(pk__in=_classes_taught_by(role.user))
    if role.kind != Role.Kind.INSTRUCTOR or role.user.is_superuser:
        lost = lost.none()
    elif role.course_class_id:
        lost = lost.filter(pk=role.course_class_id)
    seen = _links(Q(kind=Role.Kind.LEARNER, course_class__in=lost), lost)
    transaction.set_rollback(True)
    return ended, seen


def delete_ended_links(maker: User) -> list[CourseClass]:
    """Getting a role or an account back must not revive them. Return the join links' classes."""
    if not maker.is_active:
        # One that was made out to them could be accepted under another address.
        Invitation.objects.filter(email=maker.email).delete()
    own = Invitation.objects.filter(invited_by=maker)
    own.exclude(pk__in=own.pending()).delete()
    links = JoinLink.objects.ended().filter(made_by=maker).order_by("course_class__name")
    classes = [link.course_class for link in links]
    for course_class in classes:
        revoke_join_link(course_class)
    return classes


def links_known_to(user: User, *, was_administrator: bool) -> Links:
    """Of an account that was turned off, or else of a former administrator."""
    taught = _classes_taught_by(user)
    if was_administrator:
        kept = taught if user.is_active else taught.none()
        still_shown = Q(kind=Role.Kind.LEARNER, course_class__in=kept)
        return _links(~still_shown, CourseClass.objects.exclude(pk__in=kept))
    joined = user.roles.filter(kind=Role.Kind.LEARNER).values("course_class")
    classes = CourseClass.objects.filter(Q(pk__in=taught) | Q(pk__in=joined))
    return _links(Q(kind=Role.Kind.LEARNER, course_class__in=taught), classes)


def replace_links(links: Links) -> None:
    for course_class in links.classes:
        replace_join_link(course_class)
    # After any transaction, since a sheet may hold thousands.
    transaction.on_commit(partial(_renew_invitations, links.invitations))


@transaction.atomic
def delete_account(user: User) -> bool:
    """The links that it knew are replaced. Say whether there were any."""
    if not user.is_active:  # whoever turned it off has settled its links
        user.delete()
        return False
    user.is_active = False
    known = links_known_to(user, was_administrator=user.is_superuser)
    user.delete()
    replace_links(known)
    return any(known)


def _renew_invitations(invitations: list[Invitation]) -> None:
    pace = Pace(least=50)
    for batch in pace.batches(invitations):
        for invitation in batch:
            invitation.token = new_token()
        with pace.writing():
            Invitation.objects.bulk_update(batch, ["token"])


def _classes_taught_by(user: User) -> QuerySet[CourseClass]:
    roles = user.roles.filter(kind=Role.Kind.INSTRUCTOR)
    courses = roles.filter(course_class=None).values("course")
    classes = roles.values("course_class")
    return CourseClass.objects.filter(Q(pk__in=classes) | Q(course__in=courses))


def _links(invitations: Q, classes: Iterable[CourseClass]) -> Links:
    """Those that work. A mailed invitation is shown to nobody."""
    shown = Invitation.objects.pending().filter(invitations, mailed=False)
    return Links(list(shown), [each for each in classes if working_token(each)])
