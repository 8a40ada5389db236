"""What the pages that invite people share."""

from collections.abc import Iterable
from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from accounts.links import absolute_url
from teaching.classes.invitations import send_invitations
from teaching.models import Invitation


def send(request: HttpRequest, new: list[Invitation], asked_for: int) -> None:
    """Mail new invitations if the site can, and say what happened."""
    mail = settings.MAIL_ENABLED and new
    unsent = send_invitations(new, partial(absolute_url, request)) if mail else 0
    if done := len(new) - unsent:
        outcome = "mailed." if mail else "made. This site sends no mail: hand over each link."
        messages.success(request, f"{done} invitation{pluralize(done)} {outcome}")
    if unsent:
        messages.error(request, f"{unsent} could not be mailed. Hand over the links below.")
    if known := asked_for - len(new):
        messages.info(request, f"{known} had already joined or been invited.")


def with_links(request: HttpRequest, pending: Iterable[Invitation]) -> list[tuple[Invitation, str]]:
    origin = absolute_url(request, "")
    return [
        (each, origin + each.get_absolute_url() if each.shows_link_to(request.user) else "")
        for each in pending
    ]


def ids_in(request: HttpRequest, field: str) -> list[int]:
    return [
        int(text) for text in request.POST.getlist(field) if text.isdecimal() and len(text) < 19
    ]
