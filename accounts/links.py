"""Links that are handed to another person."""

from urllib.parse import urlsplit

from allauth.account import app_settings
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import User
from accounts.this_machine import is_loopback, network_address


def absolute_url(request: HttpRequest, path: str) -> str:
    """Return the address of `path` that other people are most likely to reach."""
    if settings.PARLEY_URL:
        return f"{settings.PARLEY_URL}{path}"
    origin = urlsplit(request.build_absolute_uri("/"))
    # A teacher who serves a classroom often browses to localhost, which is of no use to the class.
    listens_everywhere = request.META.get("SERVER_NAME") in ("0.0.0.0", "::")
    if listens_everywhere and is_loopback(origin.hostname) and (address := network_address()):
        return f"{origin.scheme}://{address}:{request.get_port()}{path}"
    return f"{origin.scheme}://{origin.netloc}{path}"


def is_local_only(request: HttpRequest) -> bool:
    """Say whether links from `absolute_url` work only on this machine."""
    return is_loopback(urlsplit(absolute_url(request, "/")).hostname)


def reset_link(request: HttpRequest, user: User) -> str:
    """Return a link that sets `user`'s password. It works once, within three days.

    It is the signed-in user's to hand over, and ends with their role.
    """
    token = app_settings.PASSWORD_RESET_TOKEN_GENERATOR(maker=request.user).make_token(user)
    key = {"uidb36": user_pk_to_url_str(user), "key": token}
    return absolute_url(request, reverse("account_reset_password_from_key", kwargs=key))
