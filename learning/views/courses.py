import mimetypes
from pathlib import PurePosixPath
from typing import Any

from csp.constants import NONE
from csp.decorators import csp
from django.db.models import Max, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from accounts.models import User
from courses.access import get_course, locked_lessons, outline_for, readable_courses, rights_in
from courses.models import AssetUse, Completion, Course, DueDate
from courses.paths import lesson_files
from courses.progress import Outline
from learning.models import Certificate
from learning.outline import outline_html
from learning.reviewing import due_cards
from quizzes.models import Attempt
from quizzes.readiness import readiness_of

SHOWN_INLINE = ("image/", "audio/", "video/")


@require_safe
@cache_control(private=True, no_store=True)
def home(request: HttpRequest) -> HttpResponse:
    courses = list(readable_courses(request).defer("description", "description_html"))
    context: dict[str, Any] = {"courses": courses}
    if request.user.is_authenticated:
        begun = [
            course for id_ in _last_worked_on(request) for course in courses if course.pk == id_
        ]
        context = {
            "begun": [(course, outline_for(request, course)) for course in begun],
            "courses": [course for course in courses if course not in begun],
            "due": due_cards(request).count() if begun else 0,
        }
    if request.user.is_superuser:
        context["leaving"] = User.objects.exclude(deletion_requested_at=None).count()
    return render(request, "learning/home.html", context)


def _last_worked_on(request: HttpRequest) -> list[int]:
    """Return the ids of the courses that the user has begun, the most recent first."""
    own, course = Q(learner_id=request.user.pk), "lesson__course_id"
    times = [
        *Completion.objects.filter(own).values_list(course).annotate(Max("completed_at")),
        *Attempt.objects.filter(own).values_list(course).annotate(Max("started_at")),
    ]
    return list(
        dict.fromkeys(id_ for id_, _ in sorted(times, key=lambda row: row[1], reverse=True))
    )


@require_safe
@cache_control(private=True, no_store=True)
def course(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    rights, outline = rights_in(request, course), outline_for(request, course)
    url = course.get_absolute_url()
    context: dict[str, Any] = {
        "course": course,
        "course_url": url,
        "rights": rights,
        "outline": outline,
        "outline_html": outline_html(outline, url, notes=_due_notes(outline, rights.class_id)),
    }
    if (learner_id := request.user.pk) and outline.completed:
        context["certificate"] = Certificate.objects.filter(
            learner_id=learner_id, course=course
        ).first()
    if learner_id and course.topics:
        readiness = readiness_of(course, [learner_id])[learner_id]
        to_take = (e for e in outline.entries if e.id in readiness.untaken and not e.locked)
        context |= {"readiness": readiness, "to_take": next(to_take, None)}
    return render(request, "learning/course.html", context)


def _due_notes(outline: Outline, class_id: int | None) -> dict[int, Any]:
    if class_id is None:
        return {}
    unfinished = {entry.module_id for entry in outline.entries if not entry.complete}
    return {
        due.module_id: render_to_string(
            "learning/course.html#due",
            {
                "date": due.date,
                "late": due.module_id in unfinished and due.date < timezone.localdate(),
            },
        )
        for due in DueDate.objects.filter(course_class_id=class_id)
    }


@require_safe
@cache_control(private=True, no_cache=True)
@csp(
    {
        "default-src": [NONE],
        "style-src": ["'unsafe-inline'"],
        "img-src": ["data:"],
        "media-src": ["'self'"],
        "sandbox": True,
    }
)
def file(request: HttpRequest, course_slug: str, path: str) -> HttpResponse:
    """Serve an asset so that it can run no script, or lead to the lesson at this path."""
    course = get_course(request, course_slug)
    asset = course.assets.defer("data").filter(path=path).first()
    if asset is None:
        lessons = course.lessons.live().filter(path__in=lesson_files(path))
        return redirect(get_object_or_404(lessons.in_order()[:1]))
    if not (rights_in(request, course).author or _is_used_openly(request, course, path)):
        raise Http404
    etag = f'"{asset.digest}"'
    if unchanged := get_conditional_response(request, etag):
        return unchanged
    kind = mimetypes.guess_type(path)[0] or ""
    inline = kind.startswith(SHOWN_INLINE)
    disposition = content_disposition_header(not inline, PurePosixPath(path).name)
    return HttpResponse(
        bytes(asset.data),
        content_type=kind if inline else "application/octet-stream",
        headers={"ETag": etag, "Content-Disposition": disposition},
    )


def _is_used_openly(request: HttpRequest, course: Course, path: str) -> bool:
    lessons = course.lessons.live().exclude(pk__in=locked_lessons(request, course))
    uses = AssetUse.objects.filter(course=course, path=path)
    return uses.filter(Q(lesson=None) | Q(lesson__in=lessons)).exists()
