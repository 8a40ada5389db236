"""The account of an LMS's user: one that is made for them, or one that they prove to be theirs."""

import secrets
from contextlib import suppress
from hashlib import sha256

from django.db import IntegrityError, models, transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from accounts.models import User
from courses.models import Standing
from lti.attributions import note_arrival, note_leaving
from lti.members import LEARNER, place
from lti.models import Identity, Link, Platform
from lti.schemas import Person
from quizzes.models import Attempt, Result
from teaching.rebuilding import rebuild_learners


class NotConnected(Exception):
    """The message is for the learner."""


def _proof(user: User) -> str:
    return sha256(user.password.encode()).hexdigest()


def is_proven(identity: Identity) -> bool:
    """A new password shuts out whoever knew the old one, by way of an LMS too."""
    return identity.proof == _proof(identity.user)


def is_lms_only(user: User) -> bool:
    """Say whether a launch is the only way into this account."""
    return not user.has_usable_password() and not user.is_superuser


def identify(platform: Platform, person: Person) -> Identity:
    known = platform.identities.select_related("user").filter(subject=person.user_id)
    if identity := known.first():
        user = identity.user
        if is_lms_only(user) and person.known_as not in ("", user.name):
            user.name = person.known_as
            user.save(update_fields=["name"])
        return identity
    # The address that an LMS gives proves nothing, so the account gets one that nobody can have.
    address = f"{secrets.token_hex(6)}@lms.invalid"
    with suppress(IntegrityError), transaction.atomic():  # a second tab may have been quicker
        user = User.objects.create_user(address, name=person.known_as)
        platform.identities.create(subject=person.user_id, user=user, proof=_proof(user))
    return known.get()


@transaction.atomic
def connect(identity: Identity, account: User) -> None:
    """Make launches open `account`, whose password was just given, and move the work there."""
    made = User.objects.select_for_update().get(pk=identity.user_id)
    taking: set[int] = set()
    if made != account:
        if not is_lms_only(made):
            raise NotConnected(_("You have already connected another account."))
        if identity.platform.identities.filter(user=account).exists():
            raise NotConnected(_("That account is connected to someone else."))
        taking = set(made.lms_places.filter(kind=LEARNER).values_list("link__course", flat=True))
        for course_id in taking:
            note_leaving(made, course_id)
            note_leaving(account, course_id)
        _merge(made, account)
    identity.user, identity.proof = account, _proof(account)
    identity.save()
    for member in account.lms_places.filter(link__platform=identity.platform):
        place(member)
    for course_id in taking:
        note_arrival(account, course_id)
    Link.objects.filter(members__user=account).hurry()


def _merge(made: User, account: User) -> None:
    courses = list(made.standings.values_list("course", flat=True))
    _move_attempts(made, account)
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            model, field = relation.field.model, relation.field.name
            if model in (Standing, Result):  # worked out again below
                continue
            rows = model._default_manager.filter(**{field: made})
            for pk in list(rows.values_list("pk", flat=True)):
                # Where only one may exist, such as a lesson's tick, the account keeps its own.
                with suppress(IntegrityError), transaction.atomic():
                    rows.filter(pk=pk).update(**{field: account})
    made.delete()
    for course_id in courses:
        rebuild_learners(course_id, [account.pk])


def _move_attempts(made: User, account: User) -> None:
    for attempt in Attempt.objects.filter(learner=made).order_by("number"):
        own = Attempt.objects.filter(learner=account, lesson=attempt.lesson_id)
        if own.open().exists():
            message = _("That account has begun the quiz in “%(lesson)s”. Submit it there first.")
            raise NotConnected(message % {"lesson": attempt.lesson.title})
        attempt.learner = account
        attempt.number = own.aggregate(last=Max("number", default=0))["last"] + 1
        attempt.save(update_fields=["learner", "number"])
