"""A course into and out of the site as a zip."""

from secrets import token_hex
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST

from authoring import tasks
from authoring.exporting import export_course
from authoring.uploads import Upload, unreadable_report
from authoring.views.access import get_own_course, signed_in_user
from courses.forms import read_id
from courses.models import Course
from formats.folders.findings import FileError
from formats.folders.tree import MAX_UPLOAD_BYTES
from jobs.models import Job
from jobs.running import start

REMOVED = "You are no longer an author of this course, or it has been deleted."
SIGNED_OUT = "You are signed out. Sign in again in another tab, and then press the button again."


@require_http_methods(["GET", "HEAD", "POST"])
def import_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    try:
        course = get_own_course(request, course_slug)
    except (Http404, PermissionDenied):
        if "HX-Request" not in request.headers:
            raise
        failure = REMOVED if request.user.is_authenticated else SIGNED_OUT
        return render(request, "authoring/import_form.html#report", {"failure": failure})
    context = {"course": course} | import_form(request, course)
    return answer_import(request, context) or render(request, "authoring/import.html", context)


def import_form(request: HttpRequest, course: Course | None) -> dict[str, Any]:
    """The form's context, after doing what it asks. Without a course, it makes a new one."""
    context = {"action": request.path, "limit": MAX_UPLOAD_BYTES // 10**6, "page_id": token_hex(8)}
    if request.POST.keys() & {"check", "import"}:
        return context | _take_upload(request, course)
    if number := read_id(request.GET.get("job", "")):
        own = Job.objects.filter(user=signed_in_user(request), back_url=request.path)
        if job := own.filter(pk=number).first():
            return context | _state_of(job)
    return context


def answer_import(request: HttpRequest, context: dict[str, Any]) -> HttpResponse | None:
    """The reply, unless it is the whole page."""
    if "HX-Request" in request.headers:
        return render(request, "authoring/import_form.html#report", context)
    return redirect(context["job"]) if "job" in context else None


def _take_upload(request: HttpRequest, course: Course | None) -> dict[str, Any]:
    if (file := request.FILES.get("file")) is None:
        return {"report": unreadable_report("Choose a file first.")}
    name, data = file.name or "", file.read(MAX_UPLOAD_BYTES + 1)
    form = {key: values[0] for key, values in request.POST.lists() if key != "csrfmiddlewaretoken"}
    try:
        upload, author = Upload(name, data, form), signed_in_user(request)
    except FileError as error:
        return {"report": unreadable_report(str(error))}
    if not upload.is_long:
        return {"report": upload.bring_in(course, author)}
    job = Job(
        user=author,
        title=f"{'Checking' if upload.dry_run else 'Importing'} {name}",
        arguments={"course": course and course.pk, "name": name, "form": form},
        next_url=request.path + "?job={job}#p-import",
        back_url=request.path,
        if_broken="The import stopped on an error. Send the file again.",
    )
    return _state_of(start(tasks.import_upload, job, data))


def _state_of(job: Job) -> dict[str, Any]:
    if not job.finished_at:
        return {"job": job, "embedded": True}
    return {"report": job.notes.get("report"), "failure": job.outcome}


@require_POST
def export_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    disposition = content_disposition_header(True, f"{course.slug}.zip")
    return HttpResponse(
        export_course(course, download=True).zip(),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
