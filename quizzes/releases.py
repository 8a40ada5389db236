"""Keeping a quiz's key back until it has closed or is released, so that nobody can pass it on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.db.models import F

from courses.models import CourseClass, Lesson, Role, Window
from courses.schedule.closes import LastClose, last_closes
from markup.document import QuizRules
from quizzes.models import KeyRelease


def needs_release(rules: QuizRules) -> bool:
    """Unless its author says otherwise, a limited quiz does, wherever there is a real class."""
    return rules.show_key == "released" or (bool(rules.attempts) and not rules.show_key)


@dataclass
class Release:
    """Who has one quiz's key. Among class ids, None stands for the learners who are in none."""

    by_hand: bool  # even in a course without a class
    classes: set[int | None] = field(default_factory=set)  # the course's real ones
    released: set[int | None] = field(default_factory=set)
    last_close: LastClose | None = None

    @property
    def is_over(self) -> bool:
        """The quiz has closed for everyone. An extension that is given later undoes this."""
        return self.last_close is not None and self.last_close.is_over

    @property
    def waiting(self) -> set[int | None]:
        if self.is_over:
            return set()
        return (self.classes | ({None} if self.by_hand else set())) - self.released

    def reaches(self, class_id: int | None) -> bool:
        """Someone in no class comes last, since any learner can make a second account."""
        return class_id not in self.waiting if class_id in self.classes else not self.waiting


def read_releases(rules: Mapping[int, QuizRules], *, scheduled: bool = True) -> dict[int, Release]:
    """By lesson, for those in `rules` that need a release."""
    releases = {
        lesson_id: Release(by_hand=each.show_key == "released")
        for lesson_id, each in rules.items()
        if needs_release(each)
    }
    if not releases:
        return {}
    real = CourseClass.objects.filter(simulated=False, course__lessons__in=releases).order_by()
    for lesson_id, class_id in real.values_list("course__lessons", "id"):
        releases[lesson_id].classes.add(class_id)
    for made in KeyRelease.objects.filter(lesson__in=releases):
        releases[made.lesson_id].released.add(made.course_class_id)
    if scheduled:
        for lesson_id, last in last_closes(Window.objects.filter(lesson__in=releases)).items():
            releases[lesson_id].last_close = last
    return releases


def unreleased(
    pairs: Collection[tuple[int, int]], rules: Mapping[int, QuizRules], *, scheduled: bool
) -> list[tuple[int, int]]:
    """Of these (learner, lesson) pairs, the ones whose key still waits."""
    taken = {lesson_id: rules[lesson_id] for _, lesson_id in pairs}
    releases = read_releases(taken, scheduled=scheduled)
    waiting = [pair for pair in pairs if pair[1] in releases and releases[pair[1]].waiting]
    if not waiting:
        return []
    places = Role.objects.filter(kind=Role.Kind.LEARNER, user__in={who for who, _ in waiting})
    places = places.annotate(lesson=F("course__lessons")).filter(lesson__in=releases)
    rows = places.values_list("user", "lesson", "course_class")
    classes = {(who, lesson_id): class_id for who, lesson_id, class_id in rows}
    return [pair for pair in waiting if not releases[pair[1]].reaches(classes.get(pair))]


def release_key(lesson: Lesson, class_ids: Collection[int | None]) -> None:
    made = [KeyRelease(lesson=lesson, course_class_id=class_id) for class_id in class_ids]
    KeyRelease.objects.bulk_create(made, ignore_conflicts=True)


def withhold_key(lesson: Lesson, class_ids: Collection[int | None]) -> None:
    for class_id in class_ids:
        KeyRelease.objects.filter(lesson=lesson, course_class=class_id).delete()
