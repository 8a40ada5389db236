import io

import pytest
from allauth.socialaccount.models import SocialAccount
from django.core.management import CommandError, call_command

from accounts.models import User
from tests.factories import PASSWORD, client_of


@pytest.fixture
def adduser(course, monkeypatch):
    def run(*arguments, typed=PASSWORD + "\r\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        call_command("adduser", *arguments)

    return run


def test_it_makes_an_account_and_later_adds_to_it(adduser):
    adduser("Ada@Example.com", "--name", "Ada", "--author", "demo")
    adduser("ada@example.com", "--admin", "--author", "demo", "--instructor", "demo", typed="")

    ada = User.objects.get()
    assert (ada.email, ada.name, ada.is_superuser) == ("ada@example.com", "Ada", True)
    assert ada.check_password(PASSWORD)
    assert sorted(ada.roles.values_list("kind", flat=True)) == ["author", "instructor"]


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        (["nonsense"], PASSWORD, "valid email"),
        (["a@example.com"], "", "needs a password"),
        (["a@example.com"], "short", "too short"),
        (["a@example.com", "--name", "x" * 151], PASSWORD, "at most 150"),
        (
            ["a@example.com", "--author", "nope"],
            PASSWORD,
            "no course “nope”. The courses are: demo",
        ),
    ],
)
def test_a_mistake_is_named_and_makes_nothing(adduser, arguments, typed, cause):
    with pytest.raises(CommandError, match=cause):
        adduser(*arguments, typed=typed)
    assert not User.objects.exists()


def test_a_role_never_reaches_whoever_signed_up_with_an_unproven_address(adduser, learner):
    squatter = client_of(learner)
    SocialAccount.objects.create(user=learner, provider="github", uid="1")

    with pytest.raises(CommandError, match="never verified"):
        adduser(learner.email, "--instructor", "demo", typed="")
    assert not learner.roles.exists()
    adduser(learner.email, "--instructor", "demo", typed="for the real owner")

    assert learner.roles.get().kind == "instructor"
    assert squatter.get("/accounts/password/change/").url.startswith("/accounts/login/")
    assert not SocialAccount.objects.exists()
