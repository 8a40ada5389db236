"""The Account page's ways to sign in, on a real site that has a provider and sends no mail."""

import pytest

from tests.accounts.github import github
from tests.factories import PASSWORD
from tests.harness.visitor import Visitor

LINKED = "/accounts/3rdparty/"
FORGET_WHEN_ANYONE_SIGNED_IN = """
from allauth.account.authentication import AUTHENTICATION_METHODS_SESSION_KEY as KEY
from django.contrib.sessions.backends.db import SessionStore
for key in Session.objects.values_list("pk", flat=True):
    session = SessionStore(key)
    session[KEY] = [record | {"at": 0} for record in session.get(KEY, [])]
    session.save()
"""


@pytest.fixture(scope="module")
def provider():
    with github() as server:
        yield server


@pytest.fixture(scope="module")
def site(prepared_site, tmp_path_factory, provider):
    env = {"GITHUB_URL": provider.url}
    env |= {"GITHUB_CLIENT_ID": "parley", "GITHUB_CLIENT_SECRET": "the-secret"}
    with prepared_site.copy(tmp_path_factory.mktemp("linked") / "data", **env) as running:
        yield running


def at_the_provider(provider, handle):
    provider.person = {"sub": handle, "email": f"{handle}@example.com", "email_verified": True}


def through_the_provider(site):
    visitor = Visitor(site.url)
    visitor.press("/accounts/login/", "Continue with GitHub")
    return visitor


def test_a_sign_in_is_linked_after_the_password_then_used_and_unlinked(site, provider):
    at_the_provider(provider, "ada.at.github")
    ada = Visitor(site.url)
    ada.sign_up("ada@example.com", PASSWORD)
    account = ada.get("/me/").text
    assert f'href="{LINKED}"' in account
    assert 'href="/accounts/email/"' in account

    linked = ada.press(ada.press(LINKED, "Link GitHub"), "Confirm", password=PASSWORD)

    assert "<strong>ada@example.com" in through_the_provider(site).get("/me/").text
    assert "None yet" in ada.press(linked, "Unlink GitHub").text


def test_signing_in_again_leads_back_to_the_deletion(site, provider):
    at_the_provider(provider, "cy")
    cy = through_the_provider(site)
    site.run("shell", "-c", FORGET_WHEN_ANYONE_SIGNED_IN)

    signed_out = cy.press("/me/delete/", "Sign in again")

    assert "Delete my account" in cy.press(signed_out, "Continue with GitHub").text


def test_an_account_with_no_password_is_deleted_just_after_signing_in(site, provider):
    at_the_provider(provider, "bo")
    bo = through_the_provider(site)
    assert "not this account" in bo.press("/me/delete/", "Delete my account", email="x@a.org").text

    gone = bo.press("/me/delete/", "Delete my account", email="bo@example.com")

    assert "have been deleted" in gone.text
