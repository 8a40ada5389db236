"""A lesson's revisions, and restoring one."""

from contextlib import suppress

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from authoring.earlier_files import replaced_since
from authoring.editing.differences import compare
from authoring.editing.drafts import restore_revision
from authoring.publishing import Overtaken
from authoring.views.access import get_own_lesson, posted_id, signed_in_user
from formats.paths import PICTURE


@require_safe
def history(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    revisions = lesson.revisions.select_related("author").defer("source", "parts").order_by("-id")
    page = Paginator(revisions, 50).get_page(request.GET.get("page"))
    newest = page.paginator.count - page.start_index() + 1
    numbered = zip(range(newest, 0, -1), page, strict=False)
    context = {"course": lesson.course, "lesson": lesson, "page": page, "revisions": numbered}
    return render(request, "authoring/history.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def revision(
    request: HttpRequest, course_slug: str, lesson_slug: str, revision_id: int
) -> HttpResponse:
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    shown = get_object_or_404(lesson.revisions, pk=revision_id)
    earlier = lesson.revisions.filter(pk__lt=shown.pk).order_by("id")
    number = earlier.count() + 1
    if request.method == "POST":
        note, seen = f"Restored revision {number}", posted_id(request, "seen")
        # If a newer revision stops it, the page comes back and shows that revision.
        with suppress(Overtaken):
            restore_revision(shown, signed_in_user(request), note, seen)
            said = f"Revision {number} is the draft again. Publish it when ready."
            messages.success(request, said)
            return redirect("authoring:edit", course_slug, lesson.slug)
    against_published = "published" in request.GET and lesson.published_id is not None
    other = lesson.published if against_published else earlier.last()
    replaced = replaced_since(shown)
    context = {
        "course": lesson.course,
        "lesson": lesson,
        "revision": shown,
        "number": number,
        "stopped": request.method == "POST",
        "against_published": against_published,
        "rows": compare(other.source if other else "", shown.source),
        "replaced": replaced,
        "pictures": set(filter(PICTURE.search, replaced)),
    }
    return render(request, "authoring/revision.html", context)
