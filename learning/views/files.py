import mimetypes
from pathlib import PurePosixPath

from csp.constants import NONE
from csp.decorators import csp
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from courses.access import get_course
from formats.paths import lesson_files
from learning.access import may_fetch
from learning.assets import download

SHOWN_INLINE = ("image/", "audio/", "video/", "text/vtt")


@require_safe
@cache_control(private=True, no_cache=True)
@csp(  # type: ignore[arg-type]
    {
        "default-src": [NONE],
        "style-src": ["'unsafe-inline'"],
        "img-src": ["data:"],
        "media-src": ["'self'"],
        "sandbox": True,
    }
)
def file(request: HttpRequest, course_slug: str, path: str) -> HttpResponseBase:
    """Serve an asset so that it can run no script, or lead to the lesson at this path."""
    course = get_course(request, course_slug)
    asset = course.assets.filter(path=path).first()
    if asset is None:
        lessons = course.lessons.live().filter(path__in=lesson_files(path))
        return redirect(get_object_or_404(lessons.in_order()[:1]))
    if not may_fetch(request, course, path):
        raise Http404
    etag = f'"{asset.digest}"'
    if unchanged := get_conditional_response(request, etag):
        return unchanged
    kind = mimetypes.guess_type(path)[0] or ""
    inline = kind.startswith(SHOWN_INLINE)
    disposition = content_disposition_header(not inline, PurePosixPath(path).name)
    headers = {
        "Content-Type": kind if inline else "application/octet-stream",
        "Content-Disposition": str(disposition),
        "ETag": etag,
    }
    return download(request, asset, headers)
