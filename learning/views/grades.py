from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from courses.access import get_course
from learning.grades import grade_of, is_being_regraded
from learning.models import CertificateRule
from quizzes.attempts import close_overdue
from quizzes.history import Taker


@login_required
@require_safe
@cache_control(private=True, no_store=True)
def grade(request: HttpRequest, course_slug: str) -> HttpResponse:
    assert request.user.pk
    course = get_course(request, course_slug)
    close_overdue(Taker(request.user.pk).attempts)
    context = {
        "course": course,
        "grade": grade_of(course, request.user.pk),
        "regrading": is_being_regraded(course),
        "rule": CertificateRule.objects.filter(course=course).first(),
    }
    return render(request, "learning/grade.html", context)
