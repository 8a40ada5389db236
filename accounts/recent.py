"""What stands in for the password of an account that has none: having only just signed in."""

import time

from allauth.account.authentication import get_authentication_records
from allauth.core.exceptions import ImmediateHttpResponse
from django.http import HttpRequest
from django.shortcuts import render

RECENT_SECONDS = 10 * 60


def need_recent_sign_in(request: HttpRequest, come_back_to: str = "") -> None:
    """Unless this browser has just signed in, answer with a page that asks it to."""
    records = get_authentication_records(request, request.user)
    if not any(time.time() - record["at"] < RECENT_SECONDS for record in records):
        page = render(request, "accounts/sign_in_again.html", {"come_back_to": come_back_to})
        raise ImmediateHttpResponse(page)
