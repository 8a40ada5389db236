"""Asking first. An answer counts only for the state of things that the question showed."""

from hashlib import sha256

from django.contrib import messages
from django.http import HttpRequest


def fingerprint(state: object) -> str:
    """The value for the button named "confirm"."""
    return sha256(repr(state).encode()).hexdigest()[:16]


def is_confirmed(request: HttpRequest, state: object) -> bool:
    answer = request.POST.get("confirm")
    if answer and answer != fingerprint(state):
        messages.warning(request, "Nothing is done yet: what would happen has changed. Check it.")
    return answer == fingerprint(state)
