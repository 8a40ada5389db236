"""Where Parley departs from allauth's defaults."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import IntegrityError
from django.http import HttpRequest
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from accounts.email_ownership import has_proven_address
from accounts.letterhead import with_letterhead
from accounts.models import User
from accounts.reauthentication import need_recent_sign_in

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": _("The email address or the password is wrong."),
        "email_taken": _("An account already has this email address. Sign in instead."),
        "too_many_login_attempts": _("Too many wrong passwords. Wait 5 minutes, then try again."),
    }

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        logger.warning("Wrong password from %s", request.META["REMOTE_ADDR"])

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> Any:
        if user.simulated:
            return self.respond_user_inactive(request, user)
        if user.is_active and user.invited_by_id:
            # An invitation is handed over when mail cannot reach its address. Asking to verify
            # that address would shut its holder out, so it stays unproven, as it does without mail.
            self.login(request, user)
            return self.post_login(request, user, **options)
        return super().pre_login(request, user, **options)

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        if self.get_reauthentication_methods(self.request.user):
            return bool(super().is_reauthentication_required(app=app, **options))
        # With no password and no mail, allauth has nothing to ask for, and would always refuse.
        need_recent_sign_in(self.request)
        return False

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> Any:
        try:
            return super().save_user(request, user, form, commit)
        except IntegrityError:
            # The same form arrived twice at once, and the other copy made the account.
            messages.info(request, self.error_messages["email_taken"])
            raise ImmediateHttpResponse(redirect_to_login(request.POST.get("next", "/"))) from None

    def render_mail(
        self, template_prefix: str, email: str, context: dict[str, Any], headers: Any = None
    ) -> Any:
        site = {"name": settings.SITE_NAME, "domain": self.request.get_host()}
        context = context | {"current_site": site}
        message = super().render_mail(template_prefix, email, context, headers)
        if html := with_letterhead(message.body, self.request.build_absolute_uri):
            message.attach_alternative(html, "text/html")
        return message

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        language = getattr(context.get("user"), "language", "") or translation.get_language()
        try:
            with translation.override(language):
                super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("Could not send mail through EMAIL_URL: %s", error)
            # Or the next try would be held back as a repeat, and be called sent.
            ratelimit.clear(self.request, action="confirm_email", key=email.lower())
            page = render(self.request, "accounts/mail_failed.html", status=503)
            raise ImmediateHttpResponse(page) from None


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        user = request.user
        linking = sociallogin.state.get("process") == "connect"
        unproven = isinstance(user, User) and not has_proven_address(user)
        if linking and unproven and settings.MAIL_ENABLED:
            # A linked sign-in would outlast a password reset by the address's real owner.
            messages.error(request, _("Verify your email address before you link a sign-in."))
            raise ImmediateHttpResponse(redirect("account_email"))

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: Any = None,
    ) -> None:
        answer = " ".join(request.GET.get(name, "") for name in ("error", "error_description"))
        cause = str(exception or answer).strip() or "the visit was not begun in this browser"
        logger.warning("Sign-in with %s failed: %.300s", provider.name, cause)

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> Any:
        user = super().populate_user(request, sociallogin, data)
        parts = [data.get("first_name"), data.get("last_name")]
        user.name = (data.get("name") or " ".join(filter(None, parts)))[:150]
        return user

    def get_signup_form_initial_data(self, sociallogin: Any) -> dict[str, Any]:
        return {**super().get_signup_form_initial_data(sociallogin), "name": sociallogin.user.name}
