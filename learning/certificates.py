"""What a certificate needs, and what it says."""

from fractions import Fraction
from typing import Any

from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from courses.models import Course
from courses.progress import Outline
from learning.grades import UNCOUNTED, grade_of, is_being_regraded
from learning.models import Certificate, CertificateRule
from quizzes.models import Result
from quizzes.scores import percent


class NotEarned(Exception):
    """The message is for the learner."""


def issue_certificate(learner_id: int, course: Course, outline: Outline) -> Certificate:
    """Return a learner's certificate. It stands for good, and is renewed only for the better."""
    earlier = Certificate.objects.filter(learner_id=learner_id, course=course).first()
    try:
        facts = _facts(learner_id, course, outline)
    except NotEarned:
        if earlier is None:
            raise
        return earlier
    if earlier and earlier.quizzes_passed >= facts["quizzes_passed"]:
        return earlier
    return Certificate.objects.update_or_create(facts, learner_id=learner_id, course=course)[0]


def _facts(learner_id: int, course: Course, outline: Outline) -> dict[str, Any]:
    if not outline.finished:
        raise NotEarned(_("Complete every lesson to get the certificate."))
    if is_being_regraded(course):
        raise NotEarned(
            _("A quiz is being regraded, so your grade is not final. Look again in a few minutes.")
        )
    grade = grade_of(course, learner_id)
    rule = CertificateRule.objects.filter(course=course).first()
    if rule and grade.final is not None and grade.final * 100 < Fraction(str(rule.grade)):
        message = _("The certificate needs a grade of %(needed)s%%. Yours is %(own)s%%.")
        needed, own = number_format(f"{rule.grade:g}"), number_format(percent(grade.final))
        raise NotEarned(message % {"needed": needed, "own": own})
    asked = [mark.quiz.id for mark in grade.marks if mark.state not in UNCOUNTED]
    passed = Result.objects.filter(learner_id=learner_id, lesson__in=asked, passed=True)
    return {
        "course_title": course.title,
        "lessons": [entry.title for entry in outline.entries],
        "quizzes": len(asked),
        "quizzes_passed": passed.count(),
        "issued_at": timezone.now(),
        "issued_on": timezone.localdate(),
    }
