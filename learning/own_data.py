"""All that Parley holds about one person: for them to download, or to have deleted."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from django.utils import timezone

from accounts.models import User
from courses.models import Lesson, Role
from quizzes.attempts import close_overdue
from quizzes.history import hidden_keys
from quizzes.kinds.base import as_shown, plain
from quizzes.models import Answer, Attempt, Card

LESSON = ("lesson__course__title", "lesson__title")
CARD = ("question_id", "question__lesson__title", "due_at", "answered_at", "known", "schedule")

# Each kind of record that points to a user: its name in the file, and the fields that go there.
PLAIN_RECORDS = {
    "courses.Role": (
        "roles",
        "course__title",
        "kind",
        "course_class__name",
        "student_id",
        "created_at",
    ),
    "courses.Completion": ("completions", *LESSON, "completed_at"),
    "courses.Revision": ("revisions", *LESSON, "created_at", "note"),
    "courses.Window": ("own_times", *LESSON, "opens_at", "ends_at"),
    "courses.ExtraTime": ("extra_time", "course__title", "percent"),
    "quizzes.Allowance": ("allowances", *LESSON, "attempts", "minutes"),
    "playground.LabAttempt": ("labs", *LESSON, "lab", "success", "mistake", "created_at"),
    "playground.ExerciseWork": (
        "exercises",
        *LESSON,
        "exercise",
        "code",
        "saved_at",
        "solution_shown_at",
    ),
    "learning.Certificate": (
        "certificates",
        "id",
        "course_title",
        "lessons",
        "quizzes",
        "quizzes_passed",
        "issued_at",
    ),
    "learning.ProblemReport": ("problems", *LESSON, "place", "text", "reply", "created_at"),
    "learning.Excusal": ("excused_from", *LESSON),
    "authoring.WorkingCopy": ("working_copies", *LESSON, "source", "saved_at"),
    "teaching.Invitation": ("invitations_made", "course__title", "kind", "created_at"),
    "teaching.JoinLink": ("join_links_made", "course_class__name", "created_at"),
    "teaching.Removal": ("removals", "course_class__name", "student_id", "joined_at", "removed_at"),
    "quizzes.Override": ("marks_set", "reason", "created_at"),
    "jobs.Job": ("jobs_started", "title", "created_at"),
    "teaching.Regrade": ("regrades_made", *LESSON, "created_at"),
    "lti.Identity": ("lms_sign_ins", "platform__name", "subject"),
    "lti.Member": ("lms_courses", "link__title", "kind", "listed_as", "launched_at"),
    "lti.Score": (
        "grades_sent",
        "column__link__title",
        "column__lesson__title",
        "percent",
        "sent_at",
        "refusal",
    ),
    "account.EmailAddress": ("email_addresses", "email", "verified"),
    "socialaccount.SocialAccount": ("linked_sign_ins", "provider", "uid", "extra_data"),
}


def own_data(user: User) -> dict[str, Any]:
    fields = ["email", "name", "language", "time_zone"]
    fields += ["date_joined", "last_login", "deletion_requested_at"]
    data: dict[str, Any] = {"account": {name: getattr(user, name) for name in fields}}
    for relation in User._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if isinstance(model, type) and model._meta.label in PLAIN_RECORDS:
            name, *columns = PLAIN_RECORDS[model._meta.label]
            rows = model._default_manager.filter(**{relation.remote_field.name: user})  # type: ignore[union-attr]
            data.setdefault(name, []).extend(_named(row) for row in rows.values(*columns))
    return data | _quiz_data(user)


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


def needs_approval(user: User) -> bool:
    """Deleting a class member erases grades, so an administrator decides."""
    return not user.is_superuser and user.roles.filter(kind=Role.Kind.LEARNER).exists()


def ask_for_deletion(user: User, *, wanted: bool) -> None:
    user.deletion_requested_at = timezone.now() if wanted else None
    user.save(update_fields=["deletion_requested_at"])
