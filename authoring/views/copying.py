"""Copying a course for a new term."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from authoring import tasks
from authoring.forms import CopyForm
from authoring.views.access import signed_in_user
from courses.access import get_course, rights_in
from jobs.models import Job
from jobs.running import Busy, start
from jobs.views import follow


@require_http_methods(["GET", "HEAD", "POST"])
def copy(request: HttpRequest, course_slug: str) -> HttpResponse:
    """For the course's instructors, since it is their classes and schedule that are copied."""
    course, user = get_course(request, course_slug), signed_in_user(request)
    if not rights_in(request, course).instructor:
        raise PermissionDenied("Only the course’s own instructors can copy it for a new term.")
    form = CopyForm(course, request.POST if request.method == "POST" else None)
    if form.is_valid():
        title, slug, starts_on = map(form.cleaned_data.get, ["title", "slug", "starts_on"])
        job = Job(
            user=user,
            title=f"Copying “{course}”",
            subject=f"address {slug}",
            arguments={
                "course": course.pk,
                "title": title,
                "slug": slug,
                "starts_on": starts_on and starts_on.isoformat(),
                "close_old": form.cleaned_data.get("close_old", False),
            },
            next_url=reverse("teaching:home"),
            back_url=request.path,
            if_broken="The course could not be copied, and nothing has changed.",
        )
        try:
            return follow(request, start(tasks.copy, job))
        except Busy:
            form.add_error("slug", form.fields["slug"].error_messages["unique"])
    return render(request, "authoring/copy.html", {"course": course, "form": form})
