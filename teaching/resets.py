"""allauth loads this module by a setting, halfway through its own import: import it nowhere."""

from typing import Any

from allauth.account.forms import EmailAwarePasswordResetTokenGenerator
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount


class ResetTokens(EmailAwarePasswordResetTokenGenerator):
    """A reset link stops working when its account becomes more than it was."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        standing = (
            user.is_superuser,
            list(user.roles.order_by("pk").values_list("pk", "course_class")),
            SocialAccount.objects.filter(user=user).count(),
            EmailAddress.objects.filter(user=user, verified=True).count(),
        )
        return f"{super()._make_hash_value(user, timestamp)}{standing}"
