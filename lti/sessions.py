"""A session that began with a launch."""

from datetime import timedelta

from django.contrib.auth import login, logout
from django.core.cache import cache
from django.http import HttpRequest

from accounts.reauthentication import note_sign_in
from lti.identities import is_proven
from lti.models import Identity, Link, new_token
from lti.schemas import Launch

IDENTITY, CLASSES = "lti_identity", "lti_classes"
LIFE = timedelta(hours=12)
KEPT_SECONDS = 3600


class LaunchedRequest(HttpRequest):
    """`lti.middleware` sets these on every request."""

    lms_identity: Identity | None
    lms_origins: list[str]  # who may frame the response


def begin_session(request: LaunchedRequest, identity: Identity) -> None:
    """A second launch by the same person adds to their session, so other tabs go on working."""
    is_same = request.session.get(IDENTITY) == identity.pk
    classes = request.session.get(CLASSES, []) if is_same else []
    if not is_same or request.user != identity.user:
        logout(request)
        if is_proven(identity):
            login(request, identity.user)
    request.session.update({IDENTITY: identity.pk, CLASSES: classes})
    request.session.set_expiry(LIFE)
    note_sign_in(request)
    request.lms_identity = identity


def open_class(request: HttpRequest, link: Link) -> None:
    pair = [link.course_class_id, link.course_id]
    if pair not in request.session[CLASSES]:
        request.session[CLASSES] = [*request.session[CLASSES], pair]


def keep_launch(identity: Identity, launch: Launch) -> str:
    """Hold a launch while its teacher answers a question. Return the key to it."""
    key = new_token()
    cache.set(f"lti:{identity.pk}:{key}", launch.model_dump(), KEPT_SECONDS)
    return key


def kept_launch(identity: Identity, key: str) -> Launch | None:
    kept = cache.get(f"lti:{identity.pk}:{key}")
    return Launch.model_validate(kept, by_name=True) if kept else None
