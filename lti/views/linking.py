"""A teacher picks what a link opens, by Deep Linking, and says which class a copied course is."""

from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.links import absolute_url
from courses.published import live_lessons
from lti import keys
from lti.calls import LmsError, Services
from lti.columns import ask_for_column, line_item, read_columns
from lti.forms import ClassForm
from lti.messages import CLAIM, COLUMN_SCOPE, DEEP_LINKING, Launch
from lti.models import Identity, Link, new_token
from lti.places import admit, free_name, make_link
from lti.sessions import LaunchedRequest
from lti.views.launching import get_launch, land


def _get_teachers_launch(request: LaunchedRequest, token: str) -> tuple[Identity, Launch]:
    identity, message = get_launch(request, token)
    if not message.may_link:
        raise PermissionDenied("Only a teacher can do this.")
    return identity, message


@never_cache
@require_http_methods(["GET", "POST"])
def pick(request: LaunchedRequest, token: str) -> HttpResponse:
    identity, message = _get_teachers_launch(request, token)
    if message.picking is None:
        raise Http404
    platform = identity.platform
    if request.method == "GET":
        courses = [(course, live_lessons(course)) for course in platform.courses()]
        return render(request, "lti/pick.html", {"courses": courses, "platform": platform})

    course = get_object_or_404(platform.courses(), slug=request.POST.get("course"))
    link = make_link(platform, message, course, message.title)
    admit(link, identity.user, message)
    item = _item(link, request.POST.get("module", ""), request.POST.get("lesson", ""))
    item |= {"type": "ltiResourceLink", "url": absolute_url(request, reverse("lti:launch"))}
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": new_token(),
        f"{CLAIM}version": "1.3.0",
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}deployment_id": message.deployment,
        f"{DEEP_LINKING}content_items": [item],
    }
    if message.picking.data is not None:
        claims[f"{DEEP_LINKING}data"] = message.picking.data
    context = {"address": message.picking.deep_link_return_url, "jwt": keys.sign(claims)}
    return render(request, "lti/picked.html", context)


def _item(link: Link, module_id: str, lesson_id: str) -> dict[str, Any]:
    """A course or a quiz brings its column with it. A module's quizzes get theirs from the job."""
    course, lessons = link.course, live_lessons(link.course)
    custom = {"parley_course": str(course.pk)}
    if in_module := [each for each in lessons if str(each.module_id) == module_id]:
        for each in in_module:
            if each.questions and COLUMN_SCOPE in link.scopes:
                ask_for_column(link, each.id)
        return {"title": in_module[0].module_title, "custom": custom | {"parley_module": module_id}}

    lesson = next((each for each in lessons if str(each.id) == lesson_id), None)
    if lesson:
        custom["parley_lesson"] = lesson_id
    elif module_id or lesson_id:
        raise Http404
    item: dict[str, Any] = {"title": (lesson or course).title, "custom": custom}
    if any(each.questions for each in ([lesson] if lesson else lessons)):
        with suppress(LmsError), Services(link.platform) as services:
            read_columns(link, services)
        graded = lesson.id if lesson else None
        if not link.columns.filter(lesson=graded).exists():
            item["lineItem"] = line_item(course, graded, item["title"])
    return item


@never_cache
@require_http_methods(["GET", "POST"])
def choose_class(request: LaunchedRequest, token: str) -> HttpResponse:
    identity, message = _get_teachers_launch(request, token)
    course = get_object_or_404(identity.platform.courses(), pk=message.target.course)
    data = request.POST if request.method == "POST" else None
    form = ClassForm(data, course, identity, free_name(course, message.title))
    if form.is_valid():
        link = make_link(identity.platform, message, course, **form.cleaned_data)
        return land(request, link, identity, message)
    context = {"form": form, "course": course, "title": message.title}
    return render(request, "lti/choose_class.html", context)
