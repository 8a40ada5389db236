"""Making a class's list follow the LMS's, by Names and Role Provisioning Services."""

from datetime import datetime

from django.utils import timezone

from courses.pacing import Pace
from lti.calls import Services
from lti.identities import identify
from lti.members import GUEST, INSTRUCTOR, LEARNER, place
from lti.models import Link, Member
from lti.schemas import ROSTER_SCOPE, Person, Roster
from lti.sessions import LIFE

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
    pace = Pace()
    for batch in pace.batches(_unsettled(link, listed)):
        with pace.writing():
            for subject in batch:
                _follow(link, subject, listed.get(subject), began)
    link.roster_read_at = began
    link.save(update_fields=["roster_read_at"])


def _unsettled(link: Link, listed: dict[str, Person]) -> list[str]:
    """Everyone, there or here, but for the members who are already what the roster says."""
    identities = link.platform.identities.filter(user__lms_places__link=link)
    subjects = dict(identities.values_list("user", "subject"))
    roles = set(link.course_class.roles.values_list("user", "kind"))
    settled = set()
    for member in link.members.all():
        subject = subjects.get(member.user_id)
        said = listed[subject].kind if subject in listed else ""
        is_placed = not said or (member.user_id, said) in roles
        if member.kind == member.listed_as == said and is_placed:
            settled.add(subject)
    return sorted({*listed, *subjects.values()} - settled)


def _follow(link: Link, subject: str, person: Person | None, began: datetime) -> None:
    identity = identify(link.platform, person or Person(user_id=subject, roles=[]))
    member, _ = Member.objects.select_for_update().get_or_create(link=link, user=identity.user)
    if member.launched_at and member.launched_at > began:
        return  # the launch is the later news
    said = person.kind if person else ""
    member.kind = _kind_after(member, said)
    member.listed_as = said
    member.save()
    place(member)


def _kind_after(member: Member, said: str) -> str:
    """A roster and a launch can disagree for good, and then the roster counts when it changes.

    Moodle lists a teaching assistant as a learner, and an administrator not at all.
    """
    has_changed = member.listed_as not in ("", said)
    if has_changed or not member.kind:
        return said
    if member.kind == LEARNER:
        # A teacher who launched as a learner is looking at the student's view.
        return GUEST if said == INSTRUCTOR else said
    is_recent = member.launched_at and timezone.now() - member.launched_at < LIFE
    if member.kind == INSTRUCTOR and said != INSTRUCTOR and not is_recent:
        return GUEST  # since the roster would never tell of their demotion
    return member.kind
