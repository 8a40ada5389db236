"""Making a class's list follow the LMS's, by Names and Role Provisioning Services."""

from datetime import datetime

from django.utils import timezone

from courses.models import Role
from courses.pacing import Pace
from lti.calls import Services
from lti.identities import identify
from lti.messages import ROSTER_SCOPE, Person, Roster
from lti.models import Link, Member
from lti.places import place

MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def follow_roster(link: Link, services: Services) -> None:
    """Nothing changes unless every page could be read."""
    if not link.roster_url:
        return
    began = timezone.now()
    listed = {
        person.user_id: person
        for page in services.pages(ROSTER_SCOPE, link.roster_url, MEDIA_TYPE)
        for person in page.read(Roster).members
        if person.status == "Active"
    }
    identities = link.platform.identities.filter(user__lms_places__link=link)
    subjects = dict(identities.values_list("user", "subject"))
    roles = set(link.course_class.roles.values_list("user", "kind"))
    settled, known = set(), set(subjects.values())
    for member in link.members.all():
        subject = subjects.get(member.user_id)
        said = listed[subject].kind if subject in listed else ""
        is_placed = not said or (member.user_id, said) in roles
        if member.kind == member.listed_as == said and is_placed:
            settled.add(subject)

    pace = Pace()
    for batch in pace.batches(
        each for each in [*listed, *(known - listed.keys())] if each not in settled
    ):
        with pace.writing():
            for subject in batch:
                _follow(link, subject, listed.get(subject), began)
    link.roster_read_at = began
    link.save(update_fields=["roster_read_at"])


def _follow(link: Link, subject: str, person: Person | None, began: datetime) -> None:
    identity = identify(link.platform, person or Person(user_id=subject, roles=[]))
    member, _ = Member.objects.select_for_update().get_or_create(link=link, user=identity.user)
    if member.launched_at and member.launched_at > began:
        return  # the launch is the later news
    said = person.kind if person else ""
    member.kind, member.listed_as = _kind_after(member, said), said
    member.save()
    place(member)


def _kind_after(member: Member, said: str) -> str:
    """A roster and a launch can disagree for good, and then the roster counts when it changes.

    Moodle lists a teaching assistant as a learner, and an administrator not at all.
    """
    has_changed = member.listed_as not in ("", said)
    if has_changed or not member.kind:
        return said
    if member.kind != Role.Kind.LEARNER:
        return member.kind
    # A teacher who launched as a learner is looking at the student's view.
    return Role.Kind.GUEST if said == Role.Kind.INSTRUCTOR else said
