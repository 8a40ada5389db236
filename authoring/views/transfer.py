"""A course into and out of the site as a zip."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST

from authoring.exporting import export_course
from authoring.files.tree import MAX_UPLOAD_BYTES, FileError, read_upload
from authoring.importing import import_course
from authoring.views.access import get_own_course, signed_in_user

SIDE = "side:"


@require_http_methods(["GET", "HEAD", "POST"])
def import_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    """The file is not kept between a check and the import: the browser sends it again."""
    course = get_own_course(request, course_slug)
    dry_run = "import" not in request.POST
    context = {"course": course, "dry_run": dry_run, "limit": MAX_UPLOAD_BYTES // 10**6}
    if upload := request.FILES.get("file"):
        sides = {
            name.removeprefix(SIDE): str(side)
            for name, side in request.POST.items()
            if name.startswith(SIDE) and side in ("files", "site")
        }
        try:
            tree = read_upload(upload.name or "", upload.read(MAX_UPLOAD_BYTES + 1))
        except FileError as error:
            context["refusal"] = str(error)
        else:
            author = signed_in_user(request)
            report = import_course(tree, course.slug, dry_run=dry_run, prefer=sides, author=author)
            context |= {"report": report, "sides": {} if report.ok and not dry_run else sides}
    elif request.method == "POST":
        context["refusal"] = "Choose a file first."
    partial = "#report" if "HX-Request" in request.headers else ""
    return render(request, f"authoring/import.html{partial}", context)


@require_POST
def export_zip(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    disposition = content_disposition_header(True, f"{course.slug}.zip")
    return HttpResponse(
        export_course(course).zip(),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )
