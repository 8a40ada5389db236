"""A real site whose environment names a mail server and two outside sign-ins."""

import email
import email.policy
import re

import pytest
from aiosmtpd.controller import Controller

from tests.accounts.provider import identity_provider
from tests.factories import PASSWORD
from tests.harness.site import free_port
from tests.harness.visitor import Visitor


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        if envelope.rcpt_tos == ["refused@example.com"]:
            return "550 No"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def link_to(self, address):
        message = next(message for message in reversed(self) if message["To"] == address)
        return re.search(r"http://\S+", message.get_content())[0]


@pytest.fixture(scope="module")
def mailbox():
    smtp = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    smtp.handler.port = smtp.port
    smtp.start()
    yield smtp.handler
    smtp.stop()


@pytest.fixture(scope="module")
def provider():
    with identity_provider() as server:
        yield server


@pytest.fixture(scope="module")
def site(prepared_site, tmp_path_factory, mailbox, provider):
    env = {"EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}", "OIDC_NAME": "School"}
    for name in ("OIDC", "GITHUB"):
        env |= {f"{name}_URL": provider.url, f"{name}_CLIENT_ID": "parley"}
        env |= {f"{name}_CLIENT_SECRET": "the-secret"}
    with prepared_site.copy(tmp_path_factory.mktemp("mail") / "data", **env) as running:
        yield running


def test_an_address_is_verified_and_a_password_reset_by_mail(site, mailbox):
    ada = Visitor(site.url)
    ada.sign_up("ada@example.com", PASSWORD)
    assert not ada.is_signed_in
    ada.press(mailbox.link_to("ada@example.com"), "Confirm")
    assert ada.is_signed_in

    later = Visitor(site.url)
    later.press("/accounts/password/reset/", "Reset My Password", email="ada@example.com")
    new = {"password1": "a brand new one", "password2": "a brand new one"}
    later.press(mailbox.link_to("ada@example.com"), "Change password", **new)
    later.sign_in("ada@example.com", "a brand new one")
    assert later.is_signed_in
    assert not ada.is_signed_in

    asked = later.press("/accounts/email/", "Change address", email="lovelace@example.com")
    later.press(asked, "Confirm", password="a brand new one")
    later.press(mailbox.link_to("lovelace@example.com"), "Confirm")
    assert "<strong>lovelace@example.com" in later.get("/accounts/email/").text


def test_mail_that_is_refused_is_not_called_sent(site):
    page = Visitor(site.url).sign_up("refused@example.com", PASSWORD)
    assert page.status_code == 503
    assert "could not send the mail" in page.text


def test_links_in_mail_cannot_be_pointed_at_another_host(site):
    page = Visitor(site.url).get("/accounts/password/reset/", headers={"Host": "other.example"})
    assert page.status_code == 400


@pytest.mark.parametrize("name", ["School", "GitHub"])
def test_signing_in_through_a_provider_makes_a_named_account(site, provider, name):
    address = f"{name.lower()}@example.com"
    provider.person = {"sub": name, "name": "Test Hopper", "email": address, "email_verified": True}
    for _ in range(2):
        visitor = Visitor(site.url)
        visitor.press("/accounts/login/", f"Continue with {name}")
        assert f"<strong>{address}" in visitor.get("/accounts/email/").text
    assert "Test Hopper" in visitor.get("/me/").text


def test_a_provider_is_never_linked_to_an_account_by_its_address(site, provider):
    Visitor(site.url).sign_up("taken@example.com", PASSWORD)
    provider.person = {"sub": "7", "email": "taken@example.com", "email_verified": True}
    owner = Visitor(site.url)
    owner.press("/accounts/login/", "Continue with School")
    assert not owner.is_signed_in


def test_an_address_that_the_provider_has_not_verified_is_verified_by_mail(site, provider, mailbox):
    provider.person = {"sub": "8", "email": "unsure@example.com", "email_verified": False}
    visitor = Visitor(site.url)
    visitor.press("/accounts/login/", "Continue with School")
    assert not visitor.is_signed_in
    assert "/confirm-email/" in mailbox.link_to("unsure@example.com")
