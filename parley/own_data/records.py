"""All that Parley holds about one person, as plain data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db.models import Model

from accounts.models import User
from authoring.models import WorkingCopy
from courses.models import Completion, ExtraTime, Lesson, Revision, Role, Window
from jobs.models import Job
from learning.models import Certificate, Excusal, ProblemReport
from lti.models import Identity, Member, Score
from playground.models import ExerciseWork, LabAttempt
from quizzes.attempts import close_overdue
from quizzes.history import hidden_keys
from quizzes.kinds.base import as_shown, plain
from quizzes.models import Allowance, Answer, Attempt, Card, Override
from teaching.models import Invitation, JoinLink, Regrade, Removal

LESSON = ("lesson__course__title", "lesson__title")
CARD = ("question_id", "question__lesson__title", "due_at", "answered_at", "known", "schedule")


class Section(NamedTuple):
    """A list in the file: some columns of the rows of one model that point to the user."""

    name: str
    model: type[Model]
    columns: list[str]


SECTIONS = [
    Section(
        "roles", Role, ["course__title", "kind", "course_class__name", "student_id", "created_at"]
    ),
    Section("completions", Completion, [*LESSON, "completed_at"]),
    Section("revisions", Revision, [*LESSON, "created_at", "note"]),
    Section("own_times", Window, [*LESSON, "opens_at", "ends_at"]),
    Section("extra_time", ExtraTime, ["course__title", "percent"]),
    Section("allowances", Allowance, [*LESSON, "attempts", "minutes"]),
    Section("labs", LabAttempt, [*LESSON, "lab", "success", "mistake", "created_at"]),
    Section(
        "exercises", ExerciseWork, [*LESSON, "exercise", "code", "saved_at", "solution_shown_at"]
    ),
    Section(
        "certificates",
        Certificate,
        ["id", "course_title", "lessons", "quizzes", "quizzes_passed", "issued_at"],
    ),
    Section("problems", ProblemReport, [*LESSON, "place", "text", "reply", "created_at"]),
    Section("excused_from", Excusal, [*LESSON]),
    Section("working_copies", WorkingCopy, [*LESSON, "source", "saved_at"]),
    Section("invitations_made", Invitation, ["course__title", "kind", "created_at"]),
    Section("join_links_made", JoinLink, ["course_class__name", "created_at"]),
    Section("removals", Removal, ["course_class__name", "student_id", "joined_at", "removed_at"]),
    Section("marks_set", Override, ["reason", "created_at"]),
    Section("jobs_started", Job, ["title", "created_at"]),
    Section("regrades_made", Regrade, [*LESSON, "created_at"]),
    Section("lms_sign_ins", Identity, ["platform__name", "subject"]),
    Section("lms_courses", Member, ["link__title", "kind", "listed_as", "launched_at"]),
    Section(
        "grades_sent",
        Score,
        ["column__link__title", "column__lesson__title", "percent", "sent_at", "refusal"],
    ),
    Section("email_addresses", EmailAddress, ["email", "verified"]),
    Section("linked_sign_ins", SocialAccount, ["provider", "uid", "extra_data"]),
]


def own_data(user: User) -> dict[str, Any]:
    fields = ["email", "name", "language", "time_zone"]
    fields += ["date_joined", "last_login", "deletion_requested_at"]
    account = {name: getattr(user, name) for name in fields}
    sections = {section.name: list(_rows(section, user)) for section in SECTIONS}
    return {"account": account} | sections | _quiz_data(user)


def _rows(section: Section, user: User) -> Iterator[dict[str, Any]]:
    for field in section.model._meta.fields:
        if field.related_model is User:
            rows = section.model._default_manager.filter(**{field.name: user})
            yield from map(_named, rows.values(*section.columns))


def _named(row: Mapping[str, Any]) -> dict[str, Any]:
    """Turn "lesson__course__title" into "course"."""
    return {key.split("__")[-2:][0]: value for key, value in row.items()}


def _quiz_data(user: User) -> dict[str, Any]:
    """Marks and review records tell the key, so they are left out while it is kept back."""
    attempts = Attempt.objects.filter(learner=user)
    close_overdue(attempts)
    lessons = Lesson.objects.filter(attempts__learner=user).select_related("published", "latest")
    rules = {lesson.pk: r.rules for lesson in lessons if (r := lesson.published or lesson.latest)}
    hidden = hidden_keys(user.pk, rules)

    answers = defaultdict(list)
    own = Answer.objects.filter(attempt__learner=user).select_related("version", "attempt")
    for answer in own.order_by("position"):
        marked = answer.attempt.submitted_at and answer.attempt.lesson_id not in hidden
        answers[answer.attempt_id].append(_answer(answer) | (_mark(answer) if marked else {}))
    columns = ["number", "started_at", "submitted_at", "regraded_at", "passed"]
    cards = Card.objects.filter(learner=user).exclude(question__lesson_id__in=hidden)
    return {
        "attempts": [
            {
                "answers": answers[row.pop("id")],
                "right": _number(row.pop("earned")),
                "total": _number(row.pop("possible")),
                **_named(row),
            }
            for row in attempts.order_by("id").values("id", "earned", "possible", *LESSON, *columns)
        ],
        "review": [_named(row) for row in cards.values(*CARD)],
    }


def _answer(answer: Answer) -> dict[str, Any]:
    return {
        "question_id": answer.version.question_id,
        "question": plain(answer.version.content.prompt_html),
        "answer": answer.version.kind.describe(answer.response, as_shown),
        "flagged": answer.flagged,
    }


def _mark(answer: Answer) -> dict[str, Any]:
    mark = {"right": answer.right, "points": _number(answer.credit * answer.worth)}
    override = answer.overrides.last() if answer.overridden else None
    return mark | {"instructors_reason": override.reason} if override else mark


def _number(value: Fraction) -> float:
    return value.numerator if value.denominator == 1 else float(value)
