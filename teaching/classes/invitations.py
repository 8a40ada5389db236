"""Giving people a place in a course. It comes from accepting a link, never from an address."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import NamedTuple

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core import mail
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext

from accounts.languages import language_for
from accounts.letterhead import with_letterhead
from accounts.models import User
from courses.models import Course, CourseClass, Role
from teaching.classes.join_links import make_join_link, revoke_join_link, working_token
from teaching.classes.members import join_class
from teaching.models import Invitation, JoinLink, new_token
from teaching.rosters.people import Person

logger = logging.getLogger(__name__)


@transaction.atomic
def invite(
    people: Iterable[Person], kind: str, course: Course, course_class: CourseClass | None, by: User
) -> list[Invitation]:
    """Return the new invitations. A link that is already out stays as it is."""
    place = {"course": course, "kind": kind, "course_class": course_class}
    earlier = Invitation.objects.filter(**place)
    earlier.exclude(pk__in=earlier.pending()).delete()
    known = {
        *earlier.values_list("email", flat=True),
        *Role.objects.filter(**place).values_list("user__email", flat=True),
    }
    shared = {"invited_by": by, "mailed": settings.MAIL_ENABLED, **place}
    new = [
        Invitation(email=person.email, name=person.name, student_id=person.student_id, **shared)
        for person in people
        if person.email not in known
    ]
    Invitation.objects.bulk_create(new, ignore_conflicts=True, batch_size=500)
    return new


def _letter(invitation: Invitation, link: str) -> tuple[str, str]:
    """Return the mail's subject and body."""
    reader = User.objects.filter(email=invitation.email).first()
    with translation.override(language_for(reader, invitation.course.language)):
        subject = gettext("Your invitation to %(course)s") % {"course": invitation.course.title}
        body = render_to_string("teaching/invitation.txt", {"invitation": invitation, "link": link})
    return " ".join(subject.split()), body


def send_invitations(invitations: list[Invitation], address_of: Callable[[str], str]) -> int:
    """Return how many could not be mailed. Their links are then shown, to be handed over."""
    unsent = {invitation.token for invitation in invitations}
    try:
        with mail.get_connection() as connection:
            for invitation in invitations:
                subject, body = _letter(invitation, address_of(invitation.get_absolute_url()))
                html = with_letterhead(body, address_of)
                with suppress(SMTPRecipientsRefused, SMTPDataError):
                    mail.send_mail(
                        subject,
                        body,
                        None,
                        [invitation.email],
                        connection=connection,
                        html_message=html,
                    )
                    unsent.remove(invitation.token)
    except OSError as error:
        logger.error("Could not send mail through EMAIL_URL: %s", error)
    return Invitation.objects.filter(token__in=unsent).update(mailed=False)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Raises `Invitation.DoesNotExist` if it was used, or ended, a moment ago."""
    deleted, _ = Invitation.objects.pending().filter(pk=invitation.pk).delete()
    if not deleted:
        raise Invitation.DoesNotExist
    course, course_class = invitation.course, invitation.course_class
    if course_class and invitation.kind == Role.Kind.LEARNER:
        join_class(user, course_class, invitation.student_id)
    else:
        course.roles.get_or_create(user=user, kind=invitation.kind, course_class=course_class)


def has_account(invitation: Invitation) -> bool:
    proven = Q(emailaddress__email=invitation.email, emailaddress__verified=True)
    return User.objects.filter(Q(email=invitation.email) | proven).exists()


@transaction.atomic
def accept_as_new_user(invitation: Invitation, name: str, password: str) -> User:
    email = invitation.email
    user = User.objects.create_user(email, password, name=name, invited_by=invitation.invited_by)
    EmailAddress.objects.create(user=user, email=email, primary=True, verified=invitation.mailed)
    accept(invitation, user)
    return user


def may_reset(instructor: User, learner: User, course: Course) -> bool:
    """Whoever holds the link gets the account, so it must be their invitee and nothing more.

    `learner` is someone whom `instructor` teaches in `course`.
    """
    if learner.simulated or learner.is_superuser or not learner.is_active:
        return False
    return instructor.is_superuser or (
        learner.invited_by_id == instructor.pk
        and list(learner.roles.values_list("course", "kind")) == [(course.pk, Role.Kind.LEARNER)]
        and not EmailAddress.objects.filter(user=learner, verified=True).exists()
        and not SocialAccount.objects.filter(user=learner).exists()
    )


class EndedLinks(NamedTuple):
    invitations: int
    join_links: list[str]  # the names of their classes


@transaction.atomic
def remove_staff(role: Role) -> EndedLinks:
    """Delete the links that end with the role, so that getting it again does not revive them."""
    own = role.course.invitations.filter(invited_by=role.user_id)
    before = own.pending().count()
    Role.objects.filter(pk=role.pk).delete()
    own.exclude(pk__in=own.pending()).delete()
    links = JoinLink.objects.ended().filter(made_by=role.user_id, course_class__course=role.course)
    classes = [link.course_class for link in links.order_by("course_class__name")]
    for course_class in classes:
        revoke_join_link(course_class)
    return EndedLinks(before - own.count(), [course_class.name for course_class in classes])


class SeenLinks(NamedTuple):
    """Colleagues' links that a former instructor could have copied."""

    invitations: list[Invitation]
    classes: list[CourseClass]  # those with a join link


def links_seen_in(role: Role) -> SeenLinks:
    """Ask once `role` is gone. Classes that its holder still teaches are left out."""
    teaching = role.course.roles.filter(user=role.user_id, kind=Role.Kind.INSTRUCTOR)
    sees_all = role.user.is_superuser or teaching.filter(course_class=None).exists()
    if role.kind != Role.Kind.INSTRUCTOR or sees_all:
        return SeenLinks([], [])
    classes = role.course.classes.exclude(pk__in=teaching.values("course_class"))
    if role.course_class_id:
        classes = classes.filter(pk=role.course_class_id)
    shown = Invitation.objects.pending().filter(kind=Role.Kind.LEARNER, mailed=False)
    invitations = list(shown.filter(course_class__in=classes))
    return SeenLinks(invitations, [each for each in classes if working_token(each)])


@transaction.atomic
def replace_links(seen: SeenLinks, by: User) -> None:
    for invitation in seen.invitations:
        invitation.token = new_token()
    Invitation.objects.bulk_update(seen.invitations, ["token"], batch_size=500)
    for course_class in seen.classes:
        revoke_join_link(course_class)
        make_join_link(course_class, by)


@transaction.atomic
def try_removing(role: Role) -> tuple[EndedLinks, SeenLinks]:
    """What `remove_staff` would end and what it would leave, found by trying it."""
    found = remove_staff(role), links_seen_in(role)
    transaction.set_rollback(True)
    return found
