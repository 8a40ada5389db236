"""Each check on a launch, with a launch that breaks that check alone."""

import time
from datetime import timedelta

import jwt
import pytest
from django.test import Client
from django.utils import timezone

from lti.models import Identity, Platform, UsedNonce
from lti.schemas import CLAIM, DEEP_LINKING
from lti.verifying import forget_old_nonces
from tests.learning.forms import text_of
from tests.lti.lms import key_pair, private_key
from tests.lti.steps import launch, log_in, path_of

LINK = {"custom": {}}
GONE = object()


def altered(form, changes, key=None, algorithm="RS256"):
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not GONE}
    header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    key = private_key("first") if key is None else key
    return form | {"id_token": jwt.encode(claims, key, algorithm, header)}


def assert_refused(client, form, reason):
    response = client.post("/lti/launch/", form)
    assert response.status_code == 400
    assert reason in text_of(response)
    assert "_auth_user_id" not in client.session


def test_each_wrong_claim_is_refused(client, lms):
    Platform.objects.update(deployments="1\n23")
    form, now = log_in(client, lms, "ada", LINK), int(time.time())
    picking = {
        f"{DEEP_LINKING}deep_linking_settings": {"deep_link_return_url": "https://x.example"}
    }
    breaks = [
        ({"iss": "https://other.example"}, "Invalid issuer"),
        ({"iss": lms.url[:-1]}, "Invalid issuer"),
        ({"aud": "another-tool"}, "Audience"),
        ({"aud": ["parley", "another-tool"]}, "another audience"),
        ({"azp": "another-tool"}, "(azp)"),
        ({f"{CLAIM}deployment_id": "2"}, "deployment id 2"),
        ({"exp": now - 90}, "expired"),
        ({"exp": GONE}, '"exp"'),
        ({"iat": now + 600}, "not yet valid"),
        ({"nonce": "mine"}, "nonce is not"),
        ({"nonce": GONE}, '"nonce"'),
        ({"sub": GONE}, "(sub)"),
        ({"sub": ""}, "(sub)"),
        ({f"{CLAIM}version": "1.1"}, "claim/version"),
        ({f"{CLAIM}message_type": "LtiOther"}, "claim/message_type"),
        ({f"{CLAIM}context": GONE}, "claim/context"),
        (picking, "do not fit"),
        (picking | {f"{CLAIM}message_type": "LtiDeepLinkingRequest"}, "return address"),
    ]

    for changes, reason in breaks:
        assert_refused(client, altered(form, changes), reason)

    assert not Identity.objects.exists()
    # Signing again is not what broke them, and a clock may be a little ahead.
    client.post("/lti/launch/", altered(form, {"iat": now + 5, "aud": ["parley"], "azp": GONE}))
    assert "_auth_user_id" in client.session


def test_only_the_platforms_signature_counts(client, lms):
    form = log_in(client, lms, "ada", LINK)

    assert_refused(client, altered(form, {}, private_key("parley")), "Signature verification")
    assert_refused(client, altered(form, {}, "", "none"), "alg")
    assert_refused(
        client, altered(form, {}, jwt.Key.from_secret(key_pair("first")[1]), "HS256"), "alg"
    )
    assert_refused(client, form | {"id_token": "nonsense"}, "segments")


def test_another_deployments_course_of_the_same_id_is_another_course(client, lms, link):
    Platform.objects.update(deployments="1\n2")
    form = altered(log_in(client, lms, "ada", link), {f"{CLAIM}deployment_id": "2"})

    assert "Your teacher has to open" in text_of(client.post("/lti/launch/", form))


def test_state_belongs_to_one_browser_for_ten_minutes(client, lms, monkeypatch):
    form, second = log_in(client, lms, "ada", LINK), log_in(client, lms, "ada", LINK)
    assert_refused(Client(), form, "state is not")
    assert_refused(client, form | {"state": second["state"]}, "nonce is not")
    forger = Client()
    forger.cookies[f"state-{form['state']}"] = Platform.objects.get().pk
    assert_refused(forger, form, "state is not")

    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert_refused(client, form, "state is not")


def test_a_launch_works_once(client, lms):
    form, thief = log_in(client, lms, "ada", LINK), Client()
    thief.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    client.post("/lti/launch/", form)
    UsedNonce.objects.update(used_at=timezone.now() - timedelta(minutes=10))
    forget_old_nonces()

    assert_refused(thief, form, "used before")


@pytest.mark.parametrize("query", [{"iss": "https://other.example"}, {"client_id": "other"}])
def test_login_leads_only_to_a_registered_platform(client, lms, query):
    response = client.post("/lti/login/", {"iss": lms.url, "login_hint": "ada"} | query)

    assert response.status_code == 400


def test_keys_are_read_once_and_again_when_the_lms_has_a_new_one(client, lms, link):
    lms.calls.clear()
    assert path_of(launch(lms, "ada", link)) == "/courses/demo/tools/"
    assert lms.calls == []

    old = log_in(client, lms, "ada", link)
    lms.use_key("parley")
    Platform.objects.update(keys_read_at=timezone.now() - timedelta(minutes=1))

    assert path_of(launch(lms, "ada", link)) == "/courses/demo/tools/"
    assert_refused(client, old, "does not publish")
    assert lms.calls == [("GET", "/keys")]
