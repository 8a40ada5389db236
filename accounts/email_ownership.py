"""Whether an account is known to belong to the owner of its address."""

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from accounts.models import User


def has_proven_address(user: User) -> bool:
    return bool(EmailAddress.objects.filter(user=user, email=user.email, verified=True).exists())


@transaction.atomic
def hand_over(user: User, password: str) -> None:
    """Set a password on the operator's word that it goes to the address's owner.

    Whoever had signed up with that address without proving it loses every way in.
    """
    user.set_password(password)  # this also ends the account's sessions
    user.save()
    if not has_proven_address(user):
        SocialAccount.objects.filter(user=user).delete()
        EmailAddress.objects.filter(user=user).delete()
        EmailAddress.objects.filter(email=user.email).delete()
        EmailAddress.objects.create(user=user, email=user.email, verified=True, primary=True)
