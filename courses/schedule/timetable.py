"""A course's schedule as it applies to one reader."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q, TextChoices
from django.utils.translation import gettext_lazy

from courses.models import Course
from courses.published import live_lessons
from courses.schedule.closes import last_closes, percent_of, quiz_schedules
from courses.schedule.windows import Times, has_passed, real_windows


class Happens(TextChoices):
    OPENS = "opens", gettext_lazy("%(title)s opens")
    DUE = "due", gettext_lazy("%(title)s is due")
    CLOSES = "closes", gettext_lazy("%(title)s closes")


class Event(NamedTuple):
    at: datetime
    title: str
    happens: Happens
    subject: str  # names the module or quiz for good
    slug: str  # of the lesson to go to

    @property
    def summary(self) -> str:
        return self.happens.label % {"title": self.title}


@dataclass
class Timetable:
    modules: dict[int, Times] = field(default_factory=dict)
    quizzes: dict[int, Times] = field(default_factory=dict)  # by lesson
    waiting: dict[int, datetime] = field(default_factory=dict)  # lessons that have yet to open

    @property
    def closed(self) -> set[int]:
        return {id_ for id_, times in self.quizzes.items() if has_passed(times.ends_at)}

    def events(self, course: Course) -> list[Event]:
        """Past and to come, in order, for what is published."""
        events, modules = [], dict(self.modules)
        for lesson in live_lessons(course):
            if times := modules.pop(lesson.module_id, None):
                title, subject = lesson.module_title or lesson.title, f"module-{lesson.module_id}"
                events += _events(times, title, Happens.DUE, subject, lesson.slug)
            if times := self.quizzes.get(lesson.id):
                subject = f"quiz-{lesson.id}"
                events += _events(times, lesson.title, Happens.CLOSES, subject, lesson.slug)
        return sorted(events, key=lambda event: event.at)

    def coming(self, course: Course) -> list[Event]:
        if not (self.modules or self.quizzes):
            return []
        return [event for event in self.events(course) if not has_passed(event.at)]


def _events(times: Times, title: str, ends: Happens, subject: str, slug: str) -> list[Event]:
    moments = [(times.opens_at, Happens.OPENS), (times.ends_at, ends)]
    return [Event(at, title, happens, subject, slug) for at, happens in moments if at]


def _latest(*moments: datetime | None) -> datetime | None:
    return max(filter(None, moments), default=None)


def class_timetable(course: Course, class_id: int, learner_id: int) -> Timetable:
    """A quiz opens no sooner than its module, unless the learner has an opening of their own."""
    windows = course.windows.filter(Q(course_class=class_id) | Q(learner=learner_id))
    modules = windows.filter(lesson=None).values_list("module", "opens_at", "ends_at")
    table = Timetable({module_id: Times(*times) for module_id, *times in modules})
    schedules = quiz_schedules(windows)
    timed = any(schedule.minutes for schedule in schedules.values())
    percent = percent_of(course.pk, learner_id) if timed else 0
    for lesson in live_lessons(course):
        opens_at = table.modules.get(lesson.module_id, Times()).opens_at
        if schedule := schedules.get(lesson.id):
            own = schedule.own.get(learner_id, Times()).opens_at
            shared = schedule.classes.get(class_id, Times()).opens_at
            opens_at = own or _latest(shared, opens_at)
            closes_at = schedule.closes_for(learner_id, class_id, percent)
            table.quizzes[lesson.id] = Times(opens_at if own or shared else None, closes_at)
        if opens_at and not has_passed(opens_at):
            table.waiting[lesson.id] = opens_at
    return table


def outsider_timetable(course: Course) -> Timetable:
    """Someone in no class comes last at every quiz, since any learner can make a second account."""
    real = real_windows(course.windows.all())
    openings = list(real.values_list("module", "lesson").annotate(Max("opens_at")))
    modules = {module_id: at for module_id, _, at in openings}
    quizzes = {lesson_id: at for _, lesson_id, at in openings}
    closes = {lesson_id: last.at for lesson_id, last in last_closes(course.windows.all()).items()}
    table = Timetable()
    for lesson in live_lessons(course):
        at = _latest(modules.get(lesson.module_id), quizzes.get(lesson.id), closes.get(lesson.id))
        if lesson.questions and at and not has_passed(at):
            table.waiting[lesson.id] = at
    return table
