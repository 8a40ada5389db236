"""A course into and out of the site as a zip."""

from hashlib import sha256

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST

from authoring.exporting import export_course
from authoring.files.tree import MAX_UPLOAD_BYTES, FileError, read_upload
from authoring.importing import import_course
from authoring.sync.merging import Side
from authoring.views.access import get_own_course, signed_in_user
from courses.models import Course

SIDES: dict[str, Side] = {"files": "files", "site": "site"}


@require_http_methods(["GET", "HEAD", "POST"])
def import_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    context = {"course": course, "limit": MAX_UPLOAD_BYTES // 10**6}
    if request.method == "POST":
        context |= _import(request, course)
    partial = "#report" if "HX-Request" in request.headers else ""
    return render(request, f"authoring/import.html{partial}", context)


def _import(request: HttpRequest, course: Course) -> dict[str, object]:
    """The file is not kept between a check and the import: the browser sends it again."""
    upload = request.FILES.get("file")
    if upload is None:
        return {"refusal": "Choose a file first."}
    data = upload.read(MAX_UPLOAD_BYTES + 1)
    try:
        tree = read_upload(upload.name or "", data)
    except FileError as error:
        return {"refusal": str(error)}
    # A side that was chosen for one file does not hold for another.
    prefix = f"{sha256(data).hexdigest()[:16]}:"
    sides = {
        name.removeprefix(prefix): SIDES[side]
        for name, (side, *_) in request.POST.lists()
        if name.startswith(prefix) and side in SIDES
    }
    dry_run, author = "import" not in request.POST, signed_in_user(request)
    report = import_course(tree, course.slug, dry_run=dry_run, prefer=sides, author=author)
    still_wanted = sides if dry_run or not report.ok else {}
    return {"report": report, "dry_run": dry_run, "prefix": prefix, "sides": still_wanted}


@require_POST
def export_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    disposition = content_disposition_header(True, f"{course.slug}.zip")
    return HttpResponse(
        export_course(course).zip(),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
