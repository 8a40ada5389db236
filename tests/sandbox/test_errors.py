"""Errors where the SDK alone would depart from the specification."""

import pytest

from sandbox.parameters import PAGED_METHODS
from tests.sandbox.wire import PLAIN, Answer, Session, compose, rpc, send

pytestmark = pytest.mark.usefixtures("sandbox")

HEADERS, BODY = compose("tools/list")


@pytest.mark.parametrize("headers", [HEADERS, PLAIN])
@pytest.mark.parametrize(
    "body", [b"{", [BODY], BODY | {"id": None}, BODY | {"id": 1.5}, b"[" * 99 + b"]" * 99]
)
def test_an_error_has_no_id_if_none_could_be_read(headers, body):
    answer = Answer(send(headers, body))
    assert answer.status == 400
    assert answer.json.keys() == {"jsonrpc", "error"}


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (HEADERS, BODY | {"jsonrpc": "1.0"}),
        (PLAIN | {"Mcp-Session-Id": "closed"}, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    ],
)
def test_an_error_repeats_an_id_that_could_be_read(headers, body):
    answer = Answer(send(headers, body))
    assert (answer.json["id"], "error" in answer.json) == (1, True)


def test_the_relay_s_own_refusal_has_no_null_id(client):
    response = client.post("/mcp", b" " * 70_000, content_type="application/json")
    assert (response.status_code, response.json().keys()) == (413, {"jsonrpc", "error"})


@pytest.mark.parametrize("method", sorted(PAGED_METHODS))
@pytest.mark.parametrize("cursor", ["made-up", ""])
def test_a_cursor_that_was_never_given_out_is_invalid(method, cursor):
    params = {"uri": "skill://release-notes"} if "directory" in method else {}
    assert rpc(method, params).result
    assert rpc(method, params | {"cursor": cursor}).json["error"]["code"] == -32602


def test_a_session_s_cursor_is_checked_too():
    answer = Session().post(id=2, method="tools/list", params={"cursor": "x"})
    assert answer.json["error"]["code"] == -32602


def completing(**ref):
    return {"ref": ref, "argument": {"name": "topic", "value": ""}}


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("completion/complete", completing(type="ref/prompt", name="nothing")),
        ("completion/complete", completing(type="ref/resource", uri="demo://moons/{name}")),
        ("prompts/get", {"name": "nothing"}),
        ("prompts/get", {"name": "explain"}),
        ("prompts/get", {"name": "explain", "arguments": {"topic": "a", "tone": "b"}}),
    ],
)
def test_an_unknown_or_missing_name_is_invalid(method, params):
    assert rpc(method, params).json["error"]["code"] == -32602


def test_an_unknown_log_level_is_invalid():
    answer = rpc("tools/list", meta={"io.modelcontextprotocol/logLevel": "loud"})
    assert answer.json["error"]["code"] == -32602
