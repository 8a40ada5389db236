"""The ruling that answers are marked by a quiz's corrected key.

A question that still reads the same follows its newest key. For one that was reworded, replaced
or deleted, staff decide.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TypedDict

from django.db.models import Count

from quizzes.dealing import voided_in
from quizzes.kinds import key_changed
from quizzes.kinds.base import Response, Unmappable
from quizzes.marking import correct, is_void, set_credit
from quizzes.models import Answer, Attempt, Correction, QuestionVersion
from teaching.models import Regrade
from teaching.regrades.plans import Plan
from teaching.regrades.rulings import Ruling


class Decision(TypedDict):
    """Mark the version that was shown by another's key or, with `own_key`, by that response to it.

    It also holds for the versions that asked the same in the same words.
    """

    shown_id: int
    source_id: int
    own_key: Response


@dataclass
class Earlier:
    """A question as learners once had it, whose answers cannot follow the published key."""

    version: QuestionVersion
    answers: int
    candidates: list[QuestionVersion]  # the published questions whose key fits it


def newest_versions(
    versions: Iterable[QuestionVersion], published_id: int | None
) -> dict[int, QuestionVersion]:
    """By question: the published version or, once it has been deleted, the last one."""
    in_turn = sorted(versions, key=lambda each: (each.revision_id == published_id, each.pk))
    return {version.question_id: version for version in in_turn}


def follow_key(
    shown: QuestionVersion, standing: Correction | None, newest: dict[int, QuestionVersion]
) -> QuestionVersion | None:
    """The version whose changed key these answers get without anyone deciding so, if any."""
    if standing and standing.own_key:
        return None
    basis = standing.source if standing else shown
    current = newest[basis.question_id]
    same_words = basis.kind.wording == current.kind.wording
    return current if same_words and key_changed(basis.content, current.content) else None


def fits(shown: QuestionVersion, other: QuestionVersion) -> bool:
    try:
        shown.kind.corrected(other.content, shown.kind.key)
    except Unmappable:
        return False
    return True


def _as_asked(version: QuestionVersion) -> Hashable:
    return version.question_id, version.kind.wording, *(c.text for c in version.content.choices)


@dataclass
class CorrectKeys(Ruling):
    pass_mark: float
    decisions: list[Decision] = field(default_factory=list)

    def __post_init__(self) -> None:
        so_far = self.lesson.revisions.filter(pk__lte=self.lesson.live_revision.pk)
        made = QuestionVersion.objects.filter(revision__in=so_far).select_related("question")
        self.versions = made.order_by("id").in_bulk()
        self.newest = newest_versions(self.versions.values(), self.lesson.published_id)

    @cached_property
    def voided(self) -> set[int]:
        return voided_in(self.lesson.pk)

    @cached_property
    def corrections(self) -> dict[int | None, dict[int, Correction]]:
        """By class and version, those that stand and those that are new."""
        everyone = [None, *self.cohort.course.classes.values_list("id", flat=True)]
        meant = self.cohort.class_ids
        by_class: dict[int | None, dict[int, Correction]] = {
            class_id: {} for class_id in everyone if meant is None or class_id in meant
        }
        for stored in Correction.objects.standing(self.lesson.pk):
            if stored.course_class_id in by_class:
                stored.source = self.versions[stored.source_id]
                by_class[stored.course_class_id][stored.shown_id] = stored
        decided = {_as_asked(self.versions[each["shown_id"]]): each for each in self.decisions}
        for shown in self.versions.values():
            self._correct(shown, decided.get(_as_asked(shown)), by_class)
        return by_class

    def _correct(
        self,
        shown: QuestionVersion,
        decision: Decision | None,
        by_class: dict[int | None, dict[int, Correction]],
    ) -> None:
        usual = follow_key(shown, None, self.newest)
        for class_id, corrections in by_class.items():
            standing = corrections.get(shown.pk)
            source = follow_key(shown, standing, self.newest) if standing else usual
            own_key: Response = []
            if decision:
                source, own_key = self.versions[decision["source_id"]], decision["own_key"]
            stands = standing and (standing.source, standing.own_key) == (source, own_key)
            if source and not stands:
                corrections[shown.pk] = Correction(
                    shown=shown,
                    source=source,
                    own_key=own_key,
                    course_class_id=class_id,
                    of_a_class=class_id is not None,
                )

    @property
    def new_corrections(self) -> list[Correction]:
        every = (each for of_class in self.corrections.values() for each in of_class.values())
        return [correction for correction in every if correction.pk is None]

    def _correction_for(self, version_id: int, class_id: int | None) -> Correction | None:
        """In a regrade of the whole course, a class that is made meanwhile counts as none."""
        of_no_class = self.corrections.get(None, {})
        return self.corrections.get(class_id, of_no_class).get(version_id)

    def mark(self, answer: Answer, class_id: int | None) -> None:
        correction = self._correction_for(answer.version_id, class_id)
        if correction and correction != answer.correction:
            try:
                correct(answer, correction)
            except Unmappable:
                return
        elif not correction and self._is_put_back(answer):
            answer.correction = None
        elif answer.version_id in self._doubted and not answer.correction:
            return
        answer.voided = is_void(answer, self.voided)
        set_credit(answer)

    def _is_put_back(self, answer: Answer) -> bool:
        """Whether it was corrected in the learner's earlier class, and the first key is back."""
        shown = answer.version
        source = answer.correction and follow_key(shown, answer.correction, self.newest)
        if not source or source.question_id != shown.question_id:
            return False
        return not key_changed(shown.content, source.content)

    def save(self) -> None:
        Correction.objects.bulk_create(self.new_corrections)

    @cached_property
    def under_way(self) -> int:
        """How many open attempts would get a corrected key."""
        shown = {each.shown_id for each in self.new_corrections if fits(each.shown, each.source)}
        if not shown:
            return 0
        attempts = self.attempts().open().filter(answers__version__in=shown)
        return attempts.distinct().count()

    @property
    def is_new(self) -> bool:
        return self.under_way > 0

    @property
    def note(self) -> str:
        return "Marked by the corrected key"

    def pass_mark_for(self, attempt: Attempt) -> float:
        return self.pass_mark

    def trusted_since(self, regrade: Regrade) -> datetime:
        return self.lesson.live_revision.created_at

    # What the preview says

    @cached_property
    def _doubted(self) -> dict[int, QuestionVersion]:
        return {id_: shown for id_, shown in self.versions.items() if self._in_doubt(shown)}

    def _in_doubt(self, shown: QuestionVersion) -> bool:
        current = self.newest[shown.question_id]
        if current.revision_id != self.lesson.published_id:
            return True
        reworded = shown.kind.wording != current.kind.wording
        return key_changed(shown.content, current.content) and (
            reworded or not fits(shown, current)
        )

    @cached_property
    def earlier(self) -> list[Earlier]:
        if not self._doubted:
            return []
        given = Answer.objects.filter(version__in=self._doubted, attempt__in=self.attempts())
        counts = dict(given.values_list("version").annotate(Count("id")).order_by())
        found: dict[Hashable, Earlier] = {}
        for shown in self._doubted.values():
            if shown.pk in counts:
                first = Earlier(shown, 0, self._candidates(shown))
                found.setdefault(_as_asked(shown), first).answers += counts[shown.pk]
        return list(found.values())

    def _candidates(self, shown: QuestionVersion) -> list[QuestionVersion]:
        texts = {choice.text for choice in shown.content.choices}
        candidates = [
            version
            for version in self.newest.values()
            if version.revision_id == self.lesson.published_id
            and (not texts or not texts.isdisjoint(c.text for c in version.content.choices))
            and fits(shown, version)
        ]
        return sorted(candidates, key=lambda version: version.position)

    def new_keys(self, plan: Plan) -> list[Answer]:
        """For each key that changes, one answer that is put under it."""
        examples = {}
        for marked in plan.marked.values():
            if marked.old.correction is not marked.new.correction:
                examples[marked.new.version_id] = marked.new
        return sorted(examples.values(), key=lambda answer: answer.version.position)

    def unmapped(self, plan: Plan) -> Counter[tuple[str, str]]:
        """How many answers keep their mark, by the question's wording and the reason."""
        counts = Counter[tuple[str, str]]()
        for case, marked in plan.marked.items():
            correction = self._correction_for(case.version_id, case.class_id)
            answer = marked.new
            if correction and correction != answer.correction and not answer.voided:
                try:
                    answer.version.kind.corrected(correction.content, answer.response)
                except Unmappable as reason:
                    counts[answer.version.kind.wording, str(reason)] += len(marked.answer_ids)
        return counts


def would_change(answer: Answer, newest: dict[int, QuestionVersion]) -> bool:
    """Whether a regrade would give this answer other points without anyone deciding anything."""
    after = Answer(
        version=answer.version,
        correction=answer.correction,
        response=answer.response,
        accepted=answer.accepted,
        credit=answer.credit,
        overridden=answer.overridden,
    )
    with suppress(Unmappable):
        if source := follow_key(answer.version, answer.correction, newest):
            correct(after, Correction(source=source))
        set_credit(after)
    return (after.credit, after.worth) != (answer.credit, answer.worth)
