"""Learners' notes about a lesson or a question, and which of the staff may read them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from courses.access import Rights
from courses.models import Course, Role
from learning.models import ProblemReport

PER_HOUR = 10


class TooMany(Exception):
    """The message is for the learner."""


@transaction.atomic
def send_report(report: ProblemReport) -> None:
    """The same note sent twice is stored once."""
    User.objects.select_for_update(no_key=True).only("id").get(pk=report.learner_id)
    hour_ago = timezone.now() - timedelta(hours=1)
    recent = ProblemReport.objects.filter(learner=report.learner, created_at__gt=hour_ago)
    if recent.filter(lesson=report.lesson, version=report.version, text=report.text).exists():
        return
    if recent.count() >= PER_HOUR:
        message = _("You have sent %(limit)s reports in the last hour. Send this one later.")
        raise TooMany(message % {"limit": PER_HOUR})
    report.save()


def reports_for(course: Course, rights: Rights) -> QuerySet[ProblemReport]:
    """Authors read every note, but only instructors are told whose it is, which `named` says."""
    reports = ProblemReport.objects.filter(lesson__course=course)
    members = Role.objects.filter(kind=Role.Kind.LEARNER, course_class__in=rights.taught_classes)
    if not (rights.instructor or rights.author):
        reports = reports.filter(learner__in=members.values("user"))
    named = Value(rights.instructor or not rights.author)
    return reports.annotate(named=named).select_related("learner", "lesson", "version", "closed_by")


def open_reports(course: Course, rights: Rights) -> QuerySet[ProblemReport]:
    return reports_for(course, rights).filter(closed_at=None)


def close_report(report: ProblemReport, reply: str, by: User) -> bool:
    """False means that someone else was first."""
    still_open = ProblemReport.objects.filter(pk=report.pk, closed_at=None)
    closed = still_open.update(reply=reply, closed_by=by, closed_at=timezone.now())
    return bool(closed) or (report.closed_by, report.reply) == (by, reply)


def unread_replies(user_id: int) -> QuerySet[ProblemReport]:
    return ProblemReport.objects.filter(learner=user_id, reply_read=False).exclude(reply="")
