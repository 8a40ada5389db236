"""What stands in for the password of an account that has none: having only just signed in."""

import time

from allauth.account.authentication import get_authentication_records
from allauth.core.exceptions import ImmediateHttpResponse
from django.http import HttpRequest
from django.shortcuts import render

RECENT_SECONDS = 10 * 60


def note_sign_in(request: HttpRequest) -> None:
    """For a way of signing in that allauth keeps no record of."""
    request.session["signed_in_at"] = time.time()


def need_recent_sign_in(request: HttpRequest, come_back_to: str = "") -> None:
    """Unless this browser has just signed in, answer with a page that asks it to."""
    records = get_authentication_records(request, request.user)
    times = [request.session.get("signed_in_at", 0), *(record["at"] for record in records)]
    if time.time() - max(times) >= RECENT_SECONDS:
        page = render(request, "accounts/sign_in_again.html", {"come_back_to": come_back_to})
        raise ImmediateHttpResponse(page)
