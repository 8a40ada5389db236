"""allauth loads this module by a setting, halfway through its own import: import it nowhere."""

from typing import Any

from allauth.account.forms import EmailAwarePasswordResetTokenGenerator
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.utils.http import base36_to_int, int_to_base36

from accounts.models import User
from courses.models import Role


class ResetTokens(EmailAwarePasswordResetTokenGenerator):
    """A reset link ends when its account becomes more than it was, or its maker less.

    A token that a person hands over ends in their id. One that the site mails has no maker.
    """

    def __init__(self, maker: User | None = None) -> None:
        super().__init__()
        self.maker = maker

    def make_token(self, user: Any) -> str:
        token = super().make_token(user)
        return f"{token}-{int_to_base36(self.maker.pk)}" if self.maker else token

    def check_token(self, user: Any, token: str | None) -> bool:
        if not token or token.count("-") != 2:
            return super().check_token(user, token)
        token, _, maker_id = token.rpartition("-")
        try:
            maker = User.objects.get(pk=base36_to_int(maker_id), is_active=True)
        except (ValueError, User.DoesNotExist):
            return False
        return ResetTokens(maker).check_token(user, token)

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        standing = (
            user.is_superuser,
            list(user.roles.order_by("pk").values_list("pk", "course_class")),
            SocialAccount.objects.filter(user=user).count(),
            EmailAddress.objects.filter(user=user, verified=True).count(),
        )
        return f"{super()._make_hash_value(user, timestamp)}{standing}{self._authority_over(user)}"

    def _authority_over(self, user: User) -> object:
        if self.maker is None:
            return "mailed"
        teaching = self.maker.roles.filter(
            kind=Role.Kind.INSTRUCTOR, course__in=user.roles.values("course")
        )
        roles = list(teaching.order_by("pk").values_list("pk", flat=True))
        return self.maker.pk, self.maker.is_superuser, roles
