import json
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.test import Client

from playground import connection, limits
from tests.sandbox.wire import call, compose, events, listen, send

pytestmark = pytest.mark.usefixtures("sandbox")

QUIET = {"toolsListChanged": True}


def post(method="tools/list", params=None, path="/mcp", address="127.0.0.1", **extra):
    headers, body = compose(method, params)
    headers |= {"Cookie": "sessionid=secret", **extra}
    client = Client(enforce_csrf_checks=True, REMOTE_ADDR=address)
    return client.post(path, json.dumps(body), headers.pop("Content-Type"), headers=headers)


@pytest.fixture
def stand_in(settings):
    """A server in the sandbox's place that answers once, with the bytes given."""
    received = {}

    def answer_with(response):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                received.update((name.lower(), value) for name, value in self.headers.items())
                self.rfile.read(int(received["content-length"]))
                self.wfile.write(response)

        server = servers.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        settings.SANDBOX_URL = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.handle_request, daemon=True).start()
        return received

    with ExitStack() as servers:
        yield answer_with


def test_the_relay_passes_on_the_query_the_status_and_the_body():
    assert post("tools/call", {"name": "run_import"}).status_code == 400
    found = post("server/discover", path="/mcp?extensions=com.example/locale")
    assert found["Content-Type"] == "application/json"
    assert list(found.json()["result"]["capabilities"]["extensions"]) == ["com.example/locale"]


def test_oauth_discovery_names_the_sites_own_address(client):
    challenge = post(path="/mcp/protected")["WWW-Authenticate"]
    assert client.get(challenge.split('"')[1]).json()["resource"].startswith("http://testserver/")
    provider = client.get("/mcp/idp/.well-known/openid-configuration").json()
    assert client.get(provider["jwks_uri"]).json()["keys"]


def test_no_cookie_crosses_in_either_direction(stand_in):
    received = stand_in(b"HTTP/1.0 200 OK\r\nSet-Cookie: sessionid=x\r\nMcp-Session-Id: s\r\n\r\n")
    response = post(**{"X-Forwarded-For": "192.0.2.9", "X-CSRFToken": "secret"})
    assert "secret" not in str(received)
    assert received["x-forwarded-for"] == "127.0.0.1"
    assert (response["Mcp-Session-Id"], response.has_header("Set-Cookie")) == ("s", False)
    assert response["Content-Security-Policy"].startswith("sandbox;")


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8000", "http://localhost:8000", 200),
        ("192.0.2.7:8000", "http://192.0.2.7:8000", 200),
        ("learn.example.org", "http://learn.example.org", 200),
        ("localhost:8000", "http://localhost:3000", 403),
        ("localhost:8000", "null", 403),
        ("rebound.example:8000", "http://rebound.example:8000", 403),
    ],
)
def test_only_the_sites_own_pages_may_call_from_a_browser(settings, host, origin, status):
    settings.ALLOWED_HOSTS, settings.PARLEY_URL = ["*"], "http://learn.example.org"
    assert post(Host=host, Origin=origin).status_code == status


def test_an_oversized_body_never_reaches_the_sandbox(settings, tmp_path):
    settings.SANDBOX_SOCKET = tmp_path / "absent"
    assert post(params={"long": "x" * limits.MAX_BODY}).json()["error"]["code"] == 413


def test_a_stopped_sandbox_is_a_json_rpc_error(settings, tmp_path, caplog):
    settings.SANDBOX_SOCKET = tmp_path / "absent"
    response = post()
    assert not [record for record in caplog.records if record.name == "django.request"]
    assert (response.status_code, response.json()["id"]) == (503, 1)
    assert "not running" in response.json()["error"]["message"]


def test_a_stream_that_breaks_off_ends_with_an_error(stand_in):
    stand_in(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: 99\r\n\r\n")
    [end] = events(post())
    assert (end["id"], end["error"]["code"]) == (1, 503)


def test_silence_times_out(settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.SANDBOX_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(connection.SandboxTimeout):
            connection.send(connection.Caller("http://testserver", "a"), "GET", "/", timeout=0.05)


@pytest.mark.parametrize(
    "request_",
    [
        {"headers": {"Mcp-Name": "a\r\nCookie: b"}},
        {"headers": {"Mcp Name": "a"}},
        {"headers": {"Mcp-Name": "学生"}},
        {"headers": {}, "target": "mcp"},
        {"headers": {}, "target": "/mcp?\n"},
        {"headers": {}, "target": "/mcp?" + "x" * limits.MAX_TARGET},
        {"headers": {}, "method": "PO ST"},
    ],
)
def test_what_http_cannot_carry_is_refused_and_the_next_call_works(request_):
    with pytest.raises(connection.SandboxError) as refusal:
        send(**request_)
    assert refusal.value.status == 400
    assert call("add").text == "5"


def test_events_are_not_held_back_for_compression(db):
    response = post("subscriptions/listen", {"notifications": QUIET}, **{"Accept-Encoding": "gzip"})
    assert next(events(response))["method"] == "notifications/subscriptions/acknowledged"
    response.close()


def test_one_address_cannot_use_up_anothers_rate(monkeypatch):
    monkeypatch.setattr(limits, "rate", limits.Rate(limit=2, seconds=60))
    one_subscriber = [post(address=f"2001:db8::{n}").status_code for n in range(3)]
    assert one_subscriber == [200, 200, 429]
    assert post(address="192.0.2.2").status_code == 200


def test_the_rate_starts_afresh(monkeypatch):
    rate = limits.Rate(limit=1, seconds=5)
    for now, allowed in [(100, True), (104, False), (105, True)]:
        monkeypatch.setattr("time.monotonic", lambda now=now: now)
        assert rate.allows("a") is allowed


def test_streams_are_capped_per_address_and_in_all_until_they_close(settings, monkeypatch):
    monkeypatch.setattr(limits, "streams", limits.Streams())
    settings.THREADS = 8

    def open_all(address):
        for opened in range(settings.THREADS):
            try:
                streams.enter_context(listen(QUIET, address))
            except connection.SandboxError as error:
                return opened if error.status == 429 else error

    for _ in range(2):
        with ExitStack() as streams:
            assert [open_all(address) for address in "abc"] == [5, 1, 0]
            assert call("add").text == "5"
