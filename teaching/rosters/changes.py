"""What a roster would change in a class, and making those changes."""

from dataclasses import dataclass
from typing import NamedTuple

from accounts.models import User
from courses.locks import lock_course
from courses.models import CourseClass, Role
from courses.pacing import Pace
from teaching.classes.invitations import invite
from teaching.models import Invitation
from teaching.rosters.people import Person

LEARNER = Role.Kind.LEARNER


class Entry(NamedTuple):
    """A person on the roster, and what the class already has of them."""

    person: Person
    invitation: Invitation | None
    member: Role | None
    removed: bool

    @property
    def is_new(self) -> bool:
        return not (self.invitation or self.member or self.removed)

    @property
    def corrections(self) -> dict[str, tuple[str, str]]:
        """Each field's old and new value. An empty cell erases nothing."""
        old = {}
        if self.member:
            # Their name is their own to change.
            old = {"student_id": self.member.student_id}
        elif self.invitation:
            old = {"name": self.invitation.name, "student_id": self.invitation.student_id}
        new = self.person._asdict()
        return {name: (old[name], new[name]) for name in old if new[name] not in ("", old[name])}


@dataclass
class Changes:
    course_class: CourseClass
    entries: list[Entry]
    # Open invitations that the roster lacks. The replaced have the id or name of someone on it.
    replaced: list[Invitation]
    unlisted: list[Invitation]

    @property
    def new(self) -> list[Person]:
        return [entry.person for entry in self.entries if entry.is_new]

    @property
    def corrected(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.corrections]

    @property
    def state(self) -> object:
        """Differs whenever applying would do something else."""
        entries = [(each.person, each.is_new, each.corrections) for each in self.entries]
        return entries, [each.pk for each in self.replaced], [each.pk for each in self.unlisted]


def compare(people: list[Person], course_class: CourseClass) -> Changes:
    listed = {person.email for person in people}
    invited = {each.email: each for each in course_class.invitations.pending().filter(kind=LEARNER)}
    roles = course_class.roles.filter(kind=LEARNER).select_related("user")
    members = {role.user.email: role for role in roles}
    removals = course_class.removals.select_related("user")
    removed = {removal.user.email: removal for removal in removals}
    # An invitation can be accepted under another address, so only the id tells who that was.
    members_by_id = {r.student_id: r for r in roles if r.student_id and r.user.email not in listed}
    removed_ids = {r.student_id for r in removals if r.student_id and r.user.email not in listed}

    entries = []
    for person in people:
        member = members.get(person.email) or members_by_id.pop(person.student_id, None)
        was_removed = person.email in removed or person.student_id in removed_ids
        entries.append(Entry(person, invited.get(person.email), member, was_removed))

    new = [entry.person for entry in entries if entry.is_new]
    new_ids = {person.student_id for person in new if person.student_id}
    id_of_new_name = {person.name: person.student_id for person in new if person.name}
    changes = Changes(course_class, entries, replaced=[], unlisted=[])
    for invitation in invited.values():
        if invitation.email in listed:
            continue
        namesake_id = id_of_new_name.get(invitation.name)
        # Two people of one name are told apart if both have an id.
        same_name = namesake_id is not None and not (namesake_id and invitation.student_id)
        if invitation.student_id in new_ids or same_name:
            changes.replaced.append(invitation)
        else:
            changes.unlisted.append(invitation)
    return changes


def apply(changes: Changes, revoked: list[Invitation], by: User) -> list[Invitation]:
    """Return the new invitations. If it is cut off, sending the roster again does what is left."""
    Invitation.objects.filter(pk__in=[invitation.pk for invitation in revoked]).delete()
    pace = Pace(least=50)
    for entries in pace.batches(changes.corrected):
        with pace.writing():
            for entry in entries:
                _correct(entry)
    course_class, new, pace = changes.course_class, [], Pace(least=100)
    for people in pace.batches(changes.new):
        with pace.writing():
            lock_course(course_class.course)
            new += invite(people, LEARNER, course_class.course, course_class, by)
    return new


def _correct(entry: Entry) -> None:
    """An invitation keeps its link."""
    values = {name: new for name, (_, new) in entry.corrections.items()}
    if entry.member:
        Role.objects.filter(pk=entry.member.pk).update(**values)
    elif entry.invitation:
        Invitation.objects.filter(pk=entry.invitation.pk).update(**values)
