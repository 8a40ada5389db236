"""Where Parley departs from allauth's defaults."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import IntegrityError
from django.http import HttpRequest
from django.shortcuts import render

from accounts.models import User

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "email_taken": "An account already has this email address. Sign in instead.",
        "too_many_login_attempts": "Too many wrong passwords. Wait 5 minutes, then try again.",
    }

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        logger.warning("Wrong password from %s", request.META["REMOTE_ADDR"])

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> Any:
        if user.simulated:
            return self.respond_user_inactive(request, user)
        return super().pre_login(request, user, **options)

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> Any:
        try:
            return super().save_user(request, user, form, commit)
        except IntegrityError:
            # The same form arrived twice at once, and the other copy made the account.
            messages.info(request, self.error_messages["email_taken"])
            raise ImmediateHttpResponse(redirect_to_login(request.POST.get("next", "/"))) from None

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("Could not send mail through EMAIL_URL: %s", error)
            page = render(self.request, "accounts/mail_failed.html", status=503)
            raise ImmediateHttpResponse(page) from None


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> Any:
        user = super().populate_user(request, sociallogin, data)
        parts = [data.get("first_name"), data.get("last_name")]
        user.name = (data.get("name") or " ".join(filter(None, parts)))[:150]
        return user

    def get_signup_form_initial_data(self, sociallogin: Any) -> dict[str, Any]:
        return {**super().get_signup_form_initial_data(sociallogin), "name": sociallogin.user.name}
