import re
import socket
from datetime import timedelta

import jwt
import pytest
from django.utils import timezone

from lti import calls, keys
from lti.addresses import origin_of
from lti.calls import Caller, LmsError
from lti.models import Key, Platform, Registration
from tests.factories import client_of
from tests.learning.forms import text_of
from tests.lti.lms import TOOL


def address_for(lms):
    token = Registration.objects.create(name="Moodle").token
    return f"/lti/register/?token={token}&openid_configuration={lms.url}/configuration"


def test_an_address_registers_one_lms_once(client, administrator, new_lms):
    admin = client_of(administrator)
    listed = admin.post("/admin/lti/registration/add/", {"name": "Canvas"}, follow=True)
    [address] = re.findall(r"http://testserver/lti/register/\?token=[\w-]+", listed.text)
    address += f"&openid_configuration={new_lms.url}/configuration&registration_token=secret"
    assert "frame-ancestors *" in client.get(address)["Content-Security-Policy"]
    assert new_lms.calls == []

    done = client.post(address, {"page": "https://school.example/accounts/1"})

    assert "Canvas is registered" in text_of(done)
    platform = Platform.objects.get()
    assert (platform.client_id, platform.deployments) == ("parley", "1")
    assert platform.origins == [new_lms.url, "https://school.example"]
    assert new_lms.registration_token == "Bearer secret"
    assert new_lms.tool["redirect_uris"] == ["http://testserver/lti/launch/"]
    assert new_lms.tool[TOOL]["messages"][0]["type"] == "LtiDeepLinkingRequest"
    assert "has been used" in text_of(client.post(address))
    assert len(new_lms.calls) == 2


def test_an_unknown_or_old_address_calls_nobody(client, new_lms):
    address = address_for(new_lms)
    Registration.objects.update(created_at=timezone.now() - timedelta(days=8))

    assert "has expired" in text_of(client.post(address))
    unknown = client.post(address.replace("token=", "token=x"))
    assert (unknown.status_code, unknown["X-Frame-Options"]) == (404, "DENY")
    assert new_lms.calls == []


def test_a_failed_registration_says_why_and_can_be_tried_again(client, new_lms):
    address, new_lms.faults["register"] = address_for(new_lms), 400
    assert "400 Bad Request" in text_of(client.post(address))
    new_lms.faults.clear()

    assert "is registered" in text_of(client.post(address))


def test_an_lms_cannot_take_the_place_of_another(client, lms):
    lms.configuration["jwks_uri"] = f"{lms.url}/other-keys"

    assert "Another LMS" in text_of(client.post(address_for(lms)))
    assert Platform.objects.get().keys_url == f"{lms.url}/keys"


def test_values_can_be_entered_by_hand(db, administrator):
    admin, url = client_of(administrator), "https://lms.example"
    values = {"name": "M", "issuer": url, "client_id": "c", "deployments": "1"}
    values |= dict.fromkeys(["login_url", "token_url", "keys_url"], f"{url}/lti")

    unsafe = admin.post("/admin/lti/platform/add/", values | {"keys_url": "http://lms.example"})
    admin.post("/admin/lti/platform/add/", values)

    assert "is not an https:// address" in text_of(unsafe)
    assert Platform.objects.get().origins == [url]
    assert len(admin.get("/lti/jwks/").json()["keys"]) == 1


def test_only_plain_https_addresses_have_an_origin(settings):
    settings.PARLEY_URL = "https://learn.example"
    unsafe = ["http://a.example", "https://a.example;x", "https://a.example@b.example", "https://*"]

    assert not any(map(origin_of, [*unsafe, "https://localhost/", "http://127.0.0.1:8000", ""]))
    assert origin_of("https://A.example:443/x?y") == "https://a.example"


def test_calls_stay_with_the_platform_and_within_limits(lms, monkeypatch):
    elsewhere = lms.url.replace("localhost", "127.0.0.1")
    lms.faults = {"moved": (302, {}, {"Location": "/keys"}), "long": (200, "x" * 2000, {})}
    monkeypatch.setattr(calls, "MAX_BYTES", 1000)

    with Caller([lms.url]) as caller:
        with pytest.raises(LmsError, match="not at one of the addresses"):
            caller.call("GET", f"{elsewhere}/keys")
        with pytest.raises(LmsError, match="302"):
            caller.call("GET", f"{lms.url}/moved")
        with pytest.raises(LmsError, match="too long"):
            caller.call("GET", f"{lms.url}/long")

    assert [path for _, path in lms.calls] == ["/moved", "/long"]


def test_a_call_that_gets_no_answer_ends(monkeypatch):
    monkeypatch.setattr(calls, "TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Caller([url]) as caller, pytest.raises(LmsError, match="could not be reached"):
            caller.call("GET", url)


def test_a_rotated_key_stays_published_until_the_next_rotation(client, administrator, lms):
    def published():
        found = client.get("/lti/jwks/").json()["keys"]
        assert not any("d" in key for key in found)
        return [key["kid"] for key in found]

    first = Key.objects.get()
    client_of(administrator).post(
        "/admin/lti/key/", {"action": "rotate", "_selected_action": first.pk}
    )
    second = jwt.get_unverified_header(keys.sign({}))["kid"]

    assert published() == [second, first.kid]
    assert [keys.rotate().kid, second] == published()
    assert (
        "PRIVATE"
        not in client_of(administrator).get(f"/admin/lti/key/{Key.objects.first().pk}/change/").text
    )
