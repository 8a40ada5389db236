"""The schedule of a class, and one learner's departures from it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q

from accounts.models import User
from courses.forms import GuardedForm
from courses.models import Course, CourseClass, Lesson, Module, Window
from courses.schedule.closes import percent_of
from courses.schedule.windows import Times, days_later
from learning.forms import TimeZoneSelect, time_zones
from quizzes.deadlines import follow_closes, set_extra_time
from teaching.forms import NoColons

YEARS = range(2000, 2100)
FORMAT = "%Y-%m-%dT%H:%M"


class ClockField(forms.Field):
    """A time on the clocks of a class's zone. It is naive, since the form may change the zone."""

    def __init__(self, label: str, moment: datetime | None, zone: ZoneInfo) -> None:
        self.moment, self.zone = moment, zone
        limits = {"min": f"{YEARS[0]}-01-01T00:00", "max": f"{YEARS[-1]}-12-31T23:59"}
        super().__init__(
            label=label,
            required=False,
            initial=moment.astimezone(zone).strftime(FORMAT) if moment else "",
            widget=forms.TextInput({"type": "datetime-local", **limits}),
        )

    def to_python(self, value: Any) -> datetime | None:
        if not (text := (value or "").strip()):
            return None
        try:
            clock = datetime.strptime(text.replace(" ", "T"), FORMAT)  # noqa: DTZ007
        except ValueError:
            raise ValidationError(
                "Write the date and the time, such as 2027-03-01 09:00."
            ) from None
        if clock.year not in YEARS:
            raise ValidationError(f"The year is {clock.year}. Write it in full, such as 2027.")
        return clock

    def instant(self, clock: datetime | None, zone: ZoneInfo) -> datetime | None:
        """Of a time that the clocks show twice, the first. One left alone keeps its instant."""
        if clock is None:
            return None
        if zone == self.zone and clock.strftime(FORMAT) == self.initial:
            return self.moment
        moment = clock.replace(tzinfo=zone).astimezone(UTC)
        if moment.astimezone(zone).replace(tzinfo=None) != clock:
            raise ValidationError(f"The clocks in {zone} skip that time. Choose another.")
        return moment


@dataclass
class Row:
    """A module or a quiz, with its two fields."""

    subject: Module | Lesson
    opens: forms.BoundField
    ends: forms.BoundField
    stored: Times
    times: Times  # as they are to be saved
    is_live: bool

    @property
    def quiz(self) -> Lesson | None:
        return self.subject if isinstance(self.subject, Lesson) else None

    @property
    def title(self) -> str:
        return self.subject.title or "Lessons outside a module"


def quizzes_of(course: Course) -> list[Lesson]:
    """Drafts too, so that an exam has its times before it is published."""
    asks = Q(published__question_count__gt=0) | Q(latest__question_count__gt=0)
    lessons = course.lessons.filter(archived=False, module__archived=False)
    return list(lessons.filter(asks | Q(pk__in=course.windows.values("lesson"))).in_order())


class WindowsForm(GuardedForm, NoColons, forms.Form):
    """Rows of times that belong to `owner`: a class or a learner."""

    def __init__(
        self, course_class: CourseClass, data: Any, /, **owner: CourseClass | User
    ) -> None:
        super().__init__(data)
        self.course_class, self.course, self.owner = course_class, course_class.course, owner
        self.rows: list[Row] = []
        self.stored = self.read_times(**owner)
        self.live = dict(self.course.lessons.live().values_list("id", "module"))

    def read_times(self, **owner: CourseClass | User) -> dict[tuple[Any, Any], Times]:
        """By the ids of (module, lesson), one of which is None."""
        rows = self.course.windows.filter(**owner)
        return {
            (module_id, lesson_id): Times(*times)
            for module_id, lesson_id, *times in rows.values_list("module", "lesson", *Times._fields)
        }

    def add_row(self, subject: Module | Lesson) -> None:
        key: tuple[int | None, int | None]
        if isinstance(subject, Lesson):
            name, ends, key = f"quiz{subject.pk}", "Closes", (None, subject.pk)
            is_live = subject.pk in self.live
        else:
            name, ends, key = f"module{subject.pk}", "Due", (subject.pk, None)
            is_live = subject.pk in self.live.values()
        stored, zone = self.stored.get(key, Times()), self.course_class.zone
        self.fields[f"{name}-opens"] = ClockField("Opens", stored.opens_at, zone)
        self.fields[f"{name}-ends"] = ClockField(ends, stored.ends_at, zone)
        row = Row(subject, self[f"{name}-opens"], self[f"{name}-ends"], stored, stored, is_live)
        self.rows.append(row)

    def instant(self, name: str, zone: ZoneInfo) -> datetime | None:
        field = self.fields[name]
        assert isinstance(field, ClockField)
        try:
            return field.instant(self.cleaned_data.get(name), zone)
        except ValidationError as error:
            self.add_error(name, error)
            return None

    def read_rows(self, zone: ZoneInfo) -> None:
        for row in self.rows:
            row.times = Times(self.instant(row.opens.name, zone), self.instant(row.ends.name, zone))

    def check_order(self, row: Row, times: Times, problem: str) -> None:
        if times.opens_at and times.ends_at and times.ends_at <= times.opens_at:
            self.add_error(row.ends.name, problem)

    def save(self) -> None:
        for row in self.rows:
            subject = {"lesson" if row.quiz else "module": row.subject}
            named: dict[str, Any] = {"course": self.course, **self.owner, **subject}
            if row.times == row.stored:
                continue
            if any(row.times):
                Window.objects.update_or_create(**named, defaults=row.times._asdict())
            else:
                Window.objects.filter(**named).delete()


class ScheduleForm(WindowsForm):
    time_zone = forms.ChoiceField(
        choices=time_zones,
        required=False,
        widget=TimeZoneSelect,
        help_text="The times on this page are on its clocks. Learners see them in their own zone.",
    )
    close_quizzes = forms.BooleanField(
        label="Also close each quiz when its module is due", required=False
    )

    def __init__(self, course_class: CourseClass, data: Any = None) -> None:
        super().__init__(course_class, data, course_class=course_class)
        self.initial["time_zone"] = course_class.time_zone
        self.fields["weekly"] = ClockField("Every week from", None, course_class.zone)
        quizzes = defaultdict(list)
        for lesson in quizzes_of(self.course):
            quizzes[lesson.module_id].append(lesson)
        used = self.course.lessons.filter(archived=False).values("module")
        for module in self.course.modules.filter(pk__in=used, archived=False):
            self.add_row(module)
            for lesson in quizzes[module.pk]:
                self.add_row(lesson)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.cleaned_data.get("time_zone") or "UTC")

    def clean(self) -> None:
        self.read_rows(self.zone)
        if first := self.instant("weekly", self.zone):
            self._fill_weekly(first)
        elif self.cleaned_data["close_quizzes"] and "weekly" not in self.errors:
            self.add_error("weekly", "Say when the first week opens.")
        module = Times()
        for row in self.rows:
            self.check_order(row, row.times, "This must be later than the opening.")
            if row.quiz:
                within = Times(module.opens_at, row.times.ends_at)
                self.check_order(row, within, "This must be later than its module opens.")
            else:
                module = row.times

    def _fill_weekly(self, first: datetime) -> None:
        """Each module is due as the next opens. A quiz with times of its own keeps them."""
        week, was_due, due_at = 0, None, None
        for row in self.rows:
            if not row.quiz:
                was_due, due_at = row.times.ends_at, days_later(first, 7 * week + 7, self.zone)
                row.times = Times(days_later(first, 7 * week, self.zone), due_at)
                week += 1
            elif any(row.times):
                if row.times == Times(None, was_due):
                    row.times = Times(None, due_at)
            elif self.cleaned_data["close_quizzes"]:
                row.times = Times(None, due_at)

    def save(self) -> None:
        self.course_class.time_zone = self.zone.key
        self.course_class.save(update_fields=["time_zone"])
        super().save()
        follow_closes(self.course, course_class=self.course_class)


class OwnTimesForm(WindowsForm):
    percent = forms.IntegerField(
        label="More time in every timed quiz, in percent",
        min_value=0,
        max_value=400,
        required=False,
        help_text="With 25, an hour becomes 75 minutes, and the class’s close is 15 minutes later.",
    )

    def __init__(self, learner: User, course_class: CourseClass, data: Any = None) -> None:
        super().__init__(course_class, data, learner=learner)
        self.learner = learner
        self.initial["percent"] = percent_of(self.course.pk, learner.pk)
        self.shared = self.read_times(course_class=course_class)
        for lesson in quizzes_of(self.course):
            self.add_row(lesson)

    def class_times(self, row: Row) -> Times:
        assert row.quiz
        quiz = self.shared.get((None, row.quiz.pk), Times())
        module = self.shared.get((row.quiz.module_id, None), Times())
        return Times(
            max(filter(None, [quiz.opens_at, module.opens_at]), default=None), quiz.ends_at
        )

    def clean(self) -> None:
        self.read_rows(self.course_class.zone)
        for row in self.rows:
            if row.times != row.stored and any(row.times):
                own, shared = row.times, self.class_times(row)
                times = Times(own.opens_at or shared.opens_at, own.ends_at or shared.ends_at)
                self.check_order(row, times, "For them it would close before it opens.")

    def save(self) -> None:
        super().save()
        set_extra_time(self.course, self.learner.pk, self.cleaned_data["percent"] or 0)
        follow_closes(self.course, user=self.learner)
