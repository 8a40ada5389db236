from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs.models import Job
from jobs.running import Busy, start
from jobs.views import follow
from teaching.access import get_course_scope
from teaching.tasks import simulate


@require_POST
def simulated(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_course_scope(request, course)
    remove, report = "remove" in request.POST, reverse("teaching:report", args=[course])
    if not (remove or scope.cohort.lessons):
        messages.error(request, "This course has no published lessons to simulate results for.")
        return redirect(report)
    job = Job(
        user=scope.user,
        title="Removing the simulated class" if remove else "Adding a simulated class",
        subject=f"simulated class {scope.course.pk}",
        arguments={"course": scope.course.pk, "remove": remove},
        next_url=report,
        back_url=report,
        if_broken=f"The simulated class could not be {'removed' if remove else 'made'}. Try again.",
    )
    try:
        return follow(request, start(simulate, job))
    except Busy:
        messages.error(request, "The simulated class is being changed. Try again in a minute.")
        return redirect(report)
