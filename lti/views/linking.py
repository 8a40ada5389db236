"""A teacher picks what a link opens, by Deep Linking, and says which class a copied course is."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.links import absolute_url
from courses.forms import read_id
from courses.published import live_lessons
from lti import keys
from lti.columns import ask_for_column, column_holders, line_item
from lti.forms import ClassForm
from lti.members import free_name, make_link, was_demoted_since
from lti.models import Identity, Link, new_token
from lti.schemas import CLAIM, COLUMN_SCOPE, DEEP_LINKING, Launch
from lti.sessions import LaunchedRequest, kept_launch
from lti.views.launching import enter_class


def _get_teachers_launch(request: LaunchedRequest, token: str) -> tuple[Identity, Launch]:
    """Return a launch of the past hour, to the teacher who made it."""
    identity = request.lms_identity
    message = identity and request.user.is_authenticated and kept_launch(identity, token)
    if not (identity and message):
        raise Http404
    if not message.may_link or was_demoted_since(identity, message):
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
    link = make_link(identity, message, course, message.title)
    if module_id := request.POST.get("module"):
        return _answer(request, identity, message, _module_item(link, module_id))
    lesson_id = request.POST.get("lesson", "")
    item = _item(link, lesson_id)
    holders = column_holders(link, read_id(lesson_id) or None) if "lineItem" in item else None
    if holders is not None:
        # A second column would count twice. But Moodle deletes an activity's column, with its
        # grades, if it is picked again without one, and tells only the name typed in its form.
        name, answer = message.picking.title, request.POST.get("same")
        is_holder = name in holders or answer == "yes"
        may_be_renamed = holders and name and not answer
        if not is_holder and may_be_renamed:
            context = {"holder": holders[0], "course": course, "lesson_id": lesson_id}
            return render(request, "lti/which_activity.html", context)
        if not is_holder:
            del item["lineItem"]
    return _answer(request, identity, message, item)


def _answer(
    request: LaunchedRequest, identity: Identity, message: Launch, item: dict[str, Any]
) -> HttpResponse:
    """A page that posts the item to the LMS."""
    assert message.picking
    platform = identity.platform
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


def _module_item(link: Link, module_id: str) -> dict[str, Any]:
    """A link brings one column at most, so a module's quizzes get theirs from the job."""
    lessons = [each for each in live_lessons(link.course) if str(each.module_id) == module_id]
    if not lessons:
        raise Http404
    for lesson in lessons:
        if lesson.questions and COLUMN_SCOPE in link.scopes:
            ask_for_column(link, lesson.id)
    custom = {"parley_course": str(link.course_id), "parley_module": module_id}
    return {"title": lessons[0].module_title, "custom": custom}


def _item(link: Link, lesson_id: str) -> dict[str, Any]:
    """For a lesson or, with none, the whole course."""
    lessons = live_lessons(link.course)
    custom = {"parley_course": str(link.course_id)}
    title, graded = link.course.title, None
    if lesson_id:
        lessons = [each for each in lessons if str(each.id) == lesson_id]
        if not lessons:
            raise Http404
        custom["parley_lesson"] = lesson_id
        title, graded = lessons[0].title, lessons[0].id
    item: dict[str, Any] = {"title": title, "custom": custom}
    if any(each.questions for each in lessons):
        item["lineItem"] = line_item(link.course, graded, title)
    return item


@never_cache
@require_http_methods(["GET", "POST"])
def choose_class(request: LaunchedRequest, token: str) -> HttpResponse:
    identity, message = _get_teachers_launch(request, token)
    course = get_object_or_404(identity.platform.courses(), pk=message.target.course)
    data = request.POST if request.method == "POST" else None
    form = ClassForm(data, course, identity, free_name(course, message.title))
    if form.is_valid():
        link = make_link(identity, message, course, **form.cleaned_data)
        return redirect(enter_class(request, link, message))
    context = {"form": form, "course": course, "title": message.title}
    return render(request, "lti/choose_class.html", context)
