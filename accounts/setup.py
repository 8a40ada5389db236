"""The one-time link that makes a site's first administrator."""

from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from accounts.email_ownership import hand_over
from accounts.models import User
from accounts.signatures import signature


def _token() -> str | None:
    if User.objects.filter(is_superuser=True).exists():
        return None
    return signature("setup", "first administrator")


def setup_path() -> str | None:
    """Return the link's path, or None once the site has an administrator."""
    token = _token()
    return reverse("accounts:setup", args=[token]) if token else None


def is_setup_token(token: str) -> bool:
    expected = _token()
    return expected is not None and constant_time_compare(token, expected)


@transaction.atomic
def make_administrator(email: str, name: str, password: str) -> User:
    """Make the account, or promote the one that has this address."""
    user, _ = User.objects.get_or_create(email=User.objects.normalize_email(email))
    user.name = name or user.name
    user.is_superuser = user.is_active = True
    hand_over(user, password)
    return user
