"""What differs for a session that began with a launch: its frame, its cookies and its rights."""

import re
from collections.abc import Callable

from django.contrib.auth import logout
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import translation

from courses.access import limit_roles, roles_of
from courses.models import Role
from jobs.views import FOLLOWED
from learning.middleware import reads_no_session
from lti.identities import is_lms_only
from lti.models import Identity, Platform
from lti.sessions import CLASSES, IDENTITY, LaunchedRequest

Handler = Callable[[LaunchedRequest], HttpResponseBase]

TWIN = "__Host-lti-"
POLICY = "Content-Security-Policy"
# These act for the whole account, whatever roles the session has.
CLOSED = ("/accounts/", "/admin/", "/author/", "/teach/~")
OPEN = ("/accounts/logout/", "/accounts/language/")


def add_twin(response: HttpResponseBase, name: str) -> None:
    """Set a copy of a cookie that works inside another site's frame, and inside no other's."""
    cookie = response.cookies[name]
    response.cookies[TWIN + name] = cookie.value
    twin = response.cookies[TWIN + name]
    twin.update(cookie)
    twin["path"], twin["secure"] = "/", True
    twin["samesite"] = "None; Partitioned"  # Python knows that attribute only from 3.14


def framing_middleware(get_response: Handler) -> Handler:
    """A cookie's twin stands in for it where the browser withholds the cookie itself."""

    def middleware(request: LaunchedRequest) -> HttpResponseBase:
        request.lms_identity, request.lms_origins = None, []
        twins = {k.removeprefix(TWIN): v for k, v in request.COOKIES.items() if k.startswith(TWIN)}
        request.COOKIES = twins | request.COOKIES
        response = get_response(request)

        if request.lms_identity:
            request.lms_origins = request.lms_origins or request.lms_identity.platform.origins
            for name in [name for name in response.cookies if not name.startswith(TWIN)]:
                add_twin(response, name)
        elif twins and not request.lms_origins and _would_be_blank(request, response):
            request.lms_origins = all_origins()
            with translation.override(translation.get_language_from_request(request)):
                ended = render(request, "lti/ended.html", status=403)
            ended[POLICY] = response[POLICY]
            response = ended
        if request.lms_origins:
            _allow_framing(response, request.lms_origins)
        return response

    return middleware


def all_origins() -> list[str]:
    return [origin for platform in Platform.objects.all() for origin in platform.origins]


def _would_be_blank(request: LaunchedRequest, response: HttpResponseBase) -> bool:
    is_framed = request.headers.get("Sec-Fetch-Dest") == "iframe"
    is_page = isinstance(response, HttpResponse) and not response.has_header("Location")
    return is_framed and is_page and "frame-ancestors 'none'" in response.get(POLICY, "")


def _allow_framing(response: HttpResponseBase, origins: list[str]) -> None:
    """The playground's own frames need this too, since every ancestor is checked."""
    del response["X-Frame-Options"]
    if policy := response.get(POLICY):
        ancestors = r"(frame-ancestors(?: 'self')?)(?: 'none')?"
        response[POLICY] = re.sub(ancestors, rf"\1 {' '.join(origins)}", policy)


def confining_middleware(get_response: Handler) -> Handler:
    """A launch gives what its class gives, whoever's account it opens."""

    def middleware(request: LaunchedRequest) -> HttpResponseBase:
        if reads_no_session(request) or IDENTITY not in request.session:
            return get_response(request)

        identities = Identity.objects.select_related("platform", "user")
        identity = identities.filter(pk=request.session[IDENTITY]).first()
        is_closed = identity and _is_closed(request, identity)
        if identity is None or (is_closed and request.user.is_anonymous):
            logout(request)
            return get_response(request)
        request.lms_identity = identity
        _confine(request, dict(request.session.get(CLASSES, [])))
        if is_closed:
            return render(request, "lti/closed.html", status=403)
        response = get_response(request)
        if IDENTITY not in request.session:  # they signed out
            request.lms_identity = None
        return response

    return middleware


def _confine(request: LaunchedRequest, classes: dict[int, int]) -> None:
    """Hide every role outside these classes. `classes` holds each one's course.

    A learner keeps their place if they are moved to another class of the course.
    """
    request.user.is_superuser = False  # never stored, as the pages that save a user are closed
    roles = [
        role
        for role in roles_of(request)
        if role.course_class_id in classes
        or (role.kind == Role.Kind.LEARNER and role.course_id in classes.values())
    ]
    limit_roles(request, roles)


def _is_closed(request: LaunchedRequest, identity: Identity) -> bool:
    path = request.path
    if path.startswith("/jobs/"):
        return path not in request.session.get(FOLLOWED, [])
    if path.startswith("/me/"):
        return not is_lms_only(identity.user)
    return path.startswith(CLOSED) and path not in OPEN
