"""The editor's page. With its script, the same actions answer with only what changed."""

from typing import Any

from django.core.exceptions import BadRequest, ObjectDoesNotExist, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods

from authoring.editing import drafts
from authoring.editing.consequences import consequences_of
from authoring.editing.differences import compare, merge_texts
from authoring.editing.drafts import Draft, latest_of
from authoring.editing.inserts import SNIPPETS, add_media, lesson_links, read_questions
from authoring.publishing import Overtaken
from authoring.views.access import get_own_lesson, posted_id, signed_in_user
from courses.assets import AssetError
from courses.models import Lesson
from formats.paths import MAX_ASSET_BYTES
from learning.body import preview_body
from markup.source import normalise

Context = dict[str, Any]


@require_http_methods(["GET", "HEAD", "POST"])
@cache_control(private=True, no_store=True)
def edit(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    try:
        return _edit(request, get_own_lesson(request, course_slug, lesson_slug))
    except (Http404, PermissionDenied) as error:
        return _hand_text_back(request, error)
    except ObjectDoesNotExist:  # The course was deleted while this request waited for its lock.
        return _hand_text_back(request, Http404())


def _edit(request: HttpRequest, lesson: Lesson) -> HttpResponse:
    if request.method == "POST":
        draft = _posted_draft(request, lesson)
        context = _act(request, draft)
    else:
        draft = drafts.open_draft(lesson, signed_in_user(request))
        context = {"resumed": draft.changed}
    context |= {"course": lesson.course, "lesson": lesson, "draft": draft}
    if draft.overtaken:
        context["rows"] = compare(draft.base.source, latest_of(lesson).source)
    if "HX-Request" in request.headers:
        return render(request, "authoring/edit.html#reply", context)
    context |= _preview(request, lesson, draft.source)
    context |= {"snippets": SNIPPETS, "links": lesson_links(lesson)}
    return render(request, "authoring/edit.html", context)


def _hand_text_back(request: HttpRequest, error: Exception) -> HttpResponse:
    """An error page, or a redirect to the sign-in page, would drop the text."""
    if "HX-Request" in request.headers or "source" not in request.POST:
        raise error
    status = 403 if isinstance(error, PermissionDenied) else 404
    if not request.user.is_authenticated:
        status = 200
    context = {"source": request.POST["source"]}
    return render(request, "authoring/not_saved.html", context, status=status)


def _posted_draft(request: HttpRequest, lesson: Lesson) -> Draft:
    if "source" not in request.POST:
        raise BadRequest("The form has no text.")
    # A text of unknown origin is taken to be as old as can be, so that it replaces nothing.
    base = lesson.revisions.filter(pk=posted_id(request, "base")).first()
    return Draft(
        lesson,
        signed_in_user(request),
        source=normalise(request.POST["source"]),
        base=base or lesson.revisions.earliest("id"),
        stamp=request.POST.get("stamp", ""),
    )


def _act(request: HttpRequest, draft: Draft) -> Context:
    """Do what the button asks. Whatever is not a revision afterwards is the working copy."""
    action, lesson = request.POST.get("action", "save"), draft.lesson
    context: Context = {}
    sent = draft.source
    try:
        if action == "overwrite" and request.POST.get("seen") == str(lesson.latest_id):
            draft.base = latest_of(lesson)
        if action in ("save", "overwrite"):
            context["saved"] = "new" if draft.changed else "same"
            drafts.save_draft(draft, drafts.read_lesson(lesson, draft.source))
        elif action == "publish":
            context = _publish(request, draft)
        elif action == "attach":
            context = _attach(request, draft)
        elif action == "discard":
            drafts.discard(draft)
        elif action == "combine":
            return _combine(draft)
    except Overtaken:
        context = {"stopped": True}
    return context | {"unsaved": not drafts.autosave(draft), "replace": draft.source != sent}


def _publish(request: HttpRequest, draft: Draft) -> Context:
    document = drafts.read_lesson(draft.lesson, draft.source)
    agreed = request.POST.get("agreed", "")
    waiting = not agreed and drafts.outruns_withdrawn(draft)
    if waiting:
        drafts.save_draft(draft, document)
    elif drafts.publish_draft(draft, document, agreed):
        is_live = draft.lesson.course.lessons.live().contains(draft.lesson)
        return {"published": True, "live": is_live}
    if document.errors:
        return {"errors": document.errors}
    consequences = consequences_of(draft.lesson, document)
    agreed = drafts.agreement(consequences) or "waiting"
    return {"to_agree": consequences, "agreed": agreed, "waiting": waiting}


def _combine(draft: Draft) -> Context:
    """The working copy stays the tab's own text, since this reply may never reach the tab."""
    unsaved = not drafts.autosave(draft)
    latest = latest_of(draft.lesson)
    merged = merge_texts(normalise(draft.base.source), normalise(latest.source), draft.source)
    draft.source, draft.base = merged.both, latest
    return {"combined": True, "overlaps": merged.clashes, "unsaved": unsaved, "replace": True}


def _attach(request: HttpRequest, draft: Draft) -> Context:
    upload = request.FILES.get("image") or request.FILES.get("bank")
    if upload is None:
        return {"not_added": "Choose a file first.", "insert": ""}
    name, data, bank = upload.name or "", upload.read(MAX_ASSET_BYTES + 1), None
    try:
        if len(data) > MAX_ASSET_BYTES:
            raise AssetError(f"{name} is larger than {MAX_ASSET_BYTES // 10**6} MB.")
        if "image" in request.FILES:
            text = add_media(draft.lesson, name, data)
        else:
            bank, text = read_questions(name, data)
    except AssetError as error:
        return {"not_added": str(error), "insert": ""}
    if text and "HX-Request" not in request.headers:
        draft.source = f"{draft.source.rstrip()}\n\n{text.rstrip()}\n"
    return {"insert": text, "bank": bank}


@require_http_methods(["GET", "HEAD", "POST"])
@cache_control(private=True, no_store=True)
def preview(request: HttpRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Show the posted text, or else the author's working copy. Nothing is stored."""
    lesson = get_own_lesson(request, course_slug, lesson_slug)
    source = request.POST.get("source")
    if source is None:
        source = drafts.open_draft(lesson, signed_in_user(request)).source
    answers = request.POST if "ticket" in request.POST else None
    context = {"course": lesson.course, "lesson": lesson}
    template = "edit.html#previewed" if "HX-Request" in request.headers else "preview.html"
    return render(
        request, f"authoring/{template}", context | _preview(request, lesson, source, answers)
    )


def _preview(
    request: HttpRequest, lesson: Lesson, source: str, answers: QueryDict | None = None
) -> Context:
    document = drafts.read_lesson(lesson, source)
    url = reverse("authoring:preview", args=[lesson.course.slug, lesson.slug]) + "#p-quiz-status"
    unchanged = lesson.published and normalise(lesson.published.source) == normalise(source)
    return {
        "title": document.title or lesson.title,
        "body": preview_body(request, lesson.course, document, url, answers),
        "problems": sorted(document.problems, key=lambda problem: not problem.error),
        "consequences": [] if unchanged or document.errors else consequences_of(lesson, document),
    }
