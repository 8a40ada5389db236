"""A real site whose environment names a mail server and two outside sign-ins."""

import email
import email.policy
import re

import oidc_provider_mock
import pytest
from aiosmtpd.controller import Controller

from tests.accounts.github import github
from tests.factories import PASSWORD
from tests.harness.site import free_port
from tests.harness.visitor import Visitor

SIGNING_IN = ("/accounts/login/", "Continue with School")
LINKING = ("/accounts/3rdparty/", "Link School")


class Mailbox(list):
    refused = frozenset(["refused@example.com"])

    async def handle_DATA(self, server, session, envelope):
        if self.refused & set(envelope.rcpt_tos):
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
    with github() as server:
        yield server


@pytest.fixture(scope="module")
def school():
    """An OpenID provider that someone else wrote, and a client for its own API."""
    with (
        pytest.MonkeyPatch.context() as patch,
        oidc_provider_mock.run_server_in_thread(require_client_registration=True) as server,
    ):
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # it speaks plain HTTP, on loopback
        yield Visitor(f"http://127.0.0.1:{server.server_port}")


@pytest.fixture(scope="module")
def site(prepared_site, tmp_path_factory, mailbox, provider, school):
    site = prepared_site.copy(tmp_path_factory.mktemp("mail") / "data")
    callback = f"{site.url}/accounts/oidc/sso/login/callback/"
    client = school.post("/oauth2/clients", json={"redirect_uris": [callback]}).json()
    site.env |= {
        "EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
        "OIDC_NAME": "School",
        "OIDC_URL": str(school.base_url),
        "OIDC_CLIENT_ID": client["client_id"],
        "OIDC_CLIENT_SECRET": client["client_secret"],
        "GITHUB_URL": provider.url,
        "GITHUB_CLIENT_ID": "parley",
        "GITHUB_CLIENT_SECRET": "the-secret",
    }
    with site:
        yield site


def through_school(visitor, school, address, by=SIGNING_IN, **claims):
    school.put(f"/users/{address}", json={"email": address, "email_verified": True, **claims})
    asked = visitor.press(*by)
    return visitor.post(asked.url, data={"sub": address})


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


def test_refused_mail_is_not_called_sent_and_signing_in_sends_it(site, mailbox, monkeypatch):
    visitor = Visitor(site.url)
    for send in (visitor.sign_up, visitor.sign_in):
        page = send("refused@example.com", PASSWORD)
        assert page.status_code == 503
        assert "could not send the mail" in page.text
    monkeypatch.setattr(mailbox, "refused", set())
    visitor.sign_in("refused@example.com", PASSWORD)
    visitor.press(mailbox.link_to("refused@example.com"), "Confirm")
    assert visitor.is_signed_in


def test_an_invitation_that_is_handed_over_works_and_proves_no_address(
    site, mailbox, school, monkeypatch
):
    monkeypatch.setattr(mailbox, "refused", {"bounces@example.com"})
    site.run("adduser", "head@example.com", "--admin", input=PASSWORD)
    head, invited = Visitor(site.url), Visitor(site.url)
    head.sign_in("head@example.com", PASSWORD)
    page = head.press("/teach/mcp/people/", "Invite", email="bounces@example.com")
    link = re.search(r"http://[^\s\"<]+/~invitation/[^\s\"<]+", page.text)[0]

    welcome = invited.press(link, "Make my account and join", password1=PASSWORD)
    assert (welcome.status_code, invited.is_signed_in) == (200, True)
    later = Visitor(site.url)
    later.sign_in("bounces@example.com", PASSWORD)
    assert later.is_signed_in
    linked = through_school(later, school, "other@example.com", by=LINKING)
    assert "Verify your email address before" in linked.text


def test_links_in_mail_cannot_be_pointed_at_another_host(site):
    page = Visitor(site.url).get("/accounts/password/reset/", headers={"Host": "other.example"})
    assert page.status_code == 400


def test_signing_in_through_a_provider_makes_a_named_account(site, school):
    for _ in range(2):
        visitor = Visitor(site.url)
        through_school(visitor, school, "school@example.com", name="Test Hopper")
        assert "<strong>school@example.com" in visitor.get("/accounts/email/").text
    assert "Test Hopper" in visitor.get("/me/").text


def test_signing_in_through_github_makes_a_named_account(site, provider):
    provider.person = {"sub": "1", "name": "Octo", "email": "o@example.com", "email_verified": True}
    visitor = Visitor(site.url)
    visitor.press("/accounts/login/", "Continue with GitHub")
    assert "<strong>o@example.com" in visitor.get("/accounts/email/").text
    assert "Octo" in visitor.get("/me/").text


def test_a_provider_is_linked_by_an_accounts_owner_and_never_by_its_address(site, school, mailbox):
    owner, other = Visitor(site.url), Visitor(site.url)
    owner.sign_up("taken@example.com", PASSWORD)
    owner.press(mailbox.link_to("taken@example.com"), "Confirm")
    through_school(other, school, "taken@example.com")
    assert not other.is_signed_in

    owner.press("/accounts/reauthenticate/", "Confirm", password=PASSWORD)
    through_school(owner, school, "taken@example.com", by=LINKING)
    through_school(other, school, "taken@example.com")
    assert other.is_signed_in


def test_an_address_that_the_provider_has_not_verified_is_verified_by_mail(site, school, mailbox):
    visitor = Visitor(site.url)
    through_school(visitor, school, "unsure@example.com", email_verified=False)
    assert not visitor.is_signed_in
    assert "/confirm-email/" in mailbox.link_to("unsure@example.com")


def test_a_failed_outside_sign_in_is_logged_with_its_cause(site):
    visitor = Visitor(site.url)
    asked = visitor.press(*SIGNING_IN)
    visitor.post(asked.url, data={"action": "deny"})
    assert "Sign-in with School failed: access_denied" in site.output

    sent = visitor.press(*SIGNING_IN).url.params
    visitor.get(sent["redirect_uri"], params={"state": sent["state"], "code": "made-up"})
    assert re.search("Sign-in with School failed: .*invalid_grant", site.output)
    assert not visitor.is_signed_in
