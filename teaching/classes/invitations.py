"""Giving people a place in a course. It comes from accepting a link, never from an address."""

import logging
from collections.abc import Callable
from contextlib import suppress
from smtplib import SMTPDataError, SMTPRecipientsRefused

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
from teaching.classes.members import join_class
from teaching.models import Invitation
from teaching.rosters.people import Person

logger = logging.getLogger(__name__)


@transaction.atomic
def invite(
    people: list[Person], kind: str, course: Course, course_class: CourseClass | None, by: User
) -> list[Invitation]:
    """Return the new invitations. A link that is already out stays as it is."""
    place = {"course": course, "kind": kind, "course_class": course_class}
    earlier = Invitation.objects.filter(**place)
    earlier.exclude(pk__in=earlier.pending()).delete()
    emails = [person.email for person in people]
    known = {
        *earlier.filter(email__in=emails).values_list("email", flat=True),
        *Role.objects.filter(user__email__in=emails, **place).values_list("user__email", flat=True),
    }
    shared = {"invited_by": by, "mailed": settings.MAIL_ENABLED, **place}
    new = [
        Invitation(email=person.email, name=person.name, student_id=person.student_id, **shared)
        for person in people
        if person.email not in known
    ]
    Invitation.objects.bulk_create(new, ignore_conflicts=True)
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
