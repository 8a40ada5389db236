"""A course into and out of the site as a zip."""

from functools import partial

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import User
from authoring.editing.differences import compare
from authoring.exporting import export_course
from authoring.importing import import_course
from authoring.sync.texts import Side
from authoring.views.access import get_own_course, signed_in_user
from courses.models import Course
from formats.folders.findings import FileError
from formats.folders.state import digest_of
from formats.folders.tree import MAX_UPLOAD_BYTES, read_upload

SIDES: dict[str, Side] = {"files": "files", "site": "site", "both": "both"}
REPORT = "authoring/import_form.html#report"


@require_http_methods(["GET", "HEAD", "POST"])
def import_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    context = {"course": course} | import_upload(request, course)
    template = REPORT if "HX-Request" in request.headers else "authoring/import.html"
    return render(request, template, context)


def import_upload(request: HttpRequest, course: Course | None) -> dict[str, object]:
    """Answer the import form. Without a course, the upload makes a new one."""
    context: dict[str, object] = {"action": request.path, "limit": MAX_UPLOAD_BYTES // 10**6}
    if not request.POST.keys() & {"check", "import"}:
        return context
    if (upload := request.FILES.get("file")) is None:
        return context | {"refusal": "Choose a file first."}
    try:
        return context | _import(
            request, course, upload.name or "", upload.read(MAX_UPLOAD_BYTES + 1)
        )
    except FileError as error:
        return context | {"refusal": str(error)}
    finally:
        cache.delete(_progress_key(signed_in_user(request)))


def _import(
    request: HttpRequest, course: Course | None, name: str, data: bytes
) -> dict[str, object]:
    """The file is not kept between a check and the import: the browser sends it again."""
    tree, author = read_upload(name, data), signed_in_user(request)
    dry_run = "import" not in request.POST
    # What was chosen or agreed to for one file does not hold for another.
    prefix = f"{digest_of(data)[:16]}:"

    def agreement(losses: list[str]) -> str:
        return digest_of("\n".join([prefix, *losses]))

    sides = {
        key.removeprefix(prefix): SIDES[side]
        for key, (side, *_) in request.POST.lists()
        if key.startswith(prefix) and side in SIDES
    }
    report = import_course(
        tree,
        course.slug if course else None,
        new=course is None,
        prefer=sides,
        consent=lambda losses: request.POST.get("agreed") == agreement(losses),
        dry_run=dry_run,
        author=author,
        progress=partial(cache.set, _progress_key(author), timeout=600),
    )
    clashes = [(clash, clash.texts and compare(*clash.texts)) for clash in report.clashes]
    context = {"report": report, "clashes": clashes, "dry_run": dry_run, "prefix": prefix}
    if report.ok and not dry_run:
        return context
    return context | {"sides": sides, "agreement": agreement(report.losses)}


def _progress_key(author: User) -> str:
    return f"import-progress:{author.pk}"


@require_safe
@never_cache
def import_progress(request: HttpRequest) -> HttpResponse:
    """How far the user's own import has come, whichever worker is running it."""
    text = cache.get(_progress_key(signed_in_user(request)), "")
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@require_POST
def export_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    disposition = content_disposition_header(True, f"{course.slug}.zip")
    return HttpResponse(
        export_course(course, download=True).zip(),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
