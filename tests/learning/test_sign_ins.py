"""The Account page's ways to sign in, on a real site that has a provider and sends no mail."""

import pytest

from tests.accounts.provider import identity_provider
from tests.factories import PASSWORD
from tests.harness.visitor import Visitor

LINKED = "/accounts/3rdparty/"


@pytest.fixture(scope="module")
def provider():
    with identity_provider() as server:
        yield server


@pytest.fixture(scope="module")
def site(prepared_site, tmp_path_factory, provider):
    env = {"OIDC_NAME": "School", "OIDC_URL": provider.url}
    env |= {"OIDC_CLIENT_ID": "parley", "OIDC_CLIENT_SECRET": "the-secret"}
    with prepared_site.copy(tmp_path_factory.mktemp("linked") / "data", **env) as running:
        yield running


def at_the_provider(provider, handle):
    provider.person = {"sub": handle, "email": f"{handle}@example.com", "email_verified": True}


def through_the_provider(site):
    visitor = Visitor(site.url)
    visitor.press("/accounts/login/", "Continue with School")
    return visitor


def test_a_sign_in_is_linked_after_the_password_then_used_and_unlinked(site, provider):
    at_the_provider(provider, "ada.at.school")
    ada = Visitor(site.url)
    ada.sign_up("ada@example.com", PASSWORD)
    account = ada.get("/me/").text
    assert f'href="{LINKED}"' in account
    assert 'href="/accounts/email/"' in account

    linked = ada.press(ada.press(LINKED, "Link School"), "Confirm", password=PASSWORD)

    assert "<strong>ada@example.com" in through_the_provider(site).get("/me/").text
    assert "None yet" in ada.press(linked, "Unlink School").text


def test_an_account_with_no_password_is_deleted_just_after_signing_in(site, provider):
    at_the_provider(provider, "bo")
    bo = through_the_provider(site)
    assert "not this account" in bo.press("/me/delete/", "Delete my account", email="x@a.org").text

    gone = bo.press("/me/delete/", "Delete my account", email="bo@example.com")

    assert "have been deleted" in gone.text
