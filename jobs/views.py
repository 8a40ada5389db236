from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from jobs.models import Job

FOLLOWED = "followed_jobs"  # in the session: the pages of the jobs that it has been sent to


@require_safe
@login_required
@never_cache
def job(request: HttpRequest, job_id: int) -> HttpResponse:
    """With `?embedded`, the next page's reply takes the place of the progress bar alone."""
    found = get_object_or_404(Job, pk=job_id, user=request.user)
    embedded, polled = "embedded" in request.GET, "HX-Request" in request.headers
    if not found.finished_at:
        template = "jobs/job.html#progress" if polled else "jobs/job.html"
        return render(request, template, {"job": found, "embedded": embedded})
    if polled and (found.failed or not embedded):
        return HttpResponseClientRedirect(follow(request, found)["Location"])
    return follow(request, found)


def follow(request: HttpRequest, job: Job) -> HttpResponse:
    """Send the user to the job's page or, once it has finished, to its outcome."""
    if not job.finished_at:
        request.session[FOLLOWED] = [*request.session.get(FOLLOWED, []), job.get_absolute_url()]
        return redirect(job)
    if job.failed:
        messages.error(request, job.outcome)
        return redirect(job.back_url)
    if job.outcome:
        messages.success(request, job.outcome)
    return redirect(job.next_url.replace("{job}", str(job.pk)))
