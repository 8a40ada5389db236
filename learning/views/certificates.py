from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.links import absolute_url
from courses.access import get_course, outline_for
from learning.certificates import NotEarned, issue_certificate
from learning.models import Certificate


@require_safe
def certificate(request: HttpRequest, certificate_id: UUID) -> HttpResponse:
    """Open to whoever has the address, so it never shows the learner's e-mail address."""
    certificate = get_object_or_404(
        Certificate.objects.select_related("learner"), pk=certificate_id
    )
    context = {
        "certificate": certificate,
        "own": certificate.learner_id == request.user.pk,
        "address": absolute_url(request, request.path),
    }
    response = render(request, "learning/certificate.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


@login_required
@require_POST
def claim(request: HttpRequest, course_slug: str) -> HttpResponse:
    """For a learner who has earned it, or passed more quizzes, since their last tick."""
    assert request.user.pk
    course = get_course(request, course_slug)
    try:
        return redirect(issue_certificate(request.user.pk, course, outline_for(request, course)))
    except NotEarned as reason:
        messages.info(request, str(reason))
        return redirect(course)
