"""Learners edit requests by hand, and no edit may look like a fault of the server's."""

import copy
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from playground import limits
from tests.sandbox.wire import PLAIN, TASKS, Answer, compose, events, send

REQUESTS = [
    ("server/discover", {}),
    ("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {}}),
    ("tools/call", {"name": "divide", "arguments": {"a": 1, "b": 2}}),
    ("tools/call", {"name": "greet", "arguments": {"name": "Ada"}}),
    ("tools/call", {"name": "use_extension"}),
    ("tools/call", {"name": "show_chart", "arguments": {"quarter": "Q2"}}),
    ("tools/call", {"name": "run_import", "arguments": {"seconds": 0}}),
    ("tools/call", {"name": "book_room", "inputResponses": {"booking": {"action": "accept"}}}),
    ("resources/read", {"uri": "demo://planets/mars"}),
    ("resources/directory/read", {"uri": "skill://release-notes"}),
    ("prompts/get", {"name": "explain", "arguments": {"topic": "tasks"}}),
    ("skills/get", {"uri": "skill://release-notes/SKILL.md"}),
    ("tasks/update", {"taskId": "x", "inputResponses": {}}),
    ("subscriptions/listen", {"notifications": {"taskIds": ["x"]}}),
]
DECLARED = {TASKS: {}, "com.example/locale": {"language": "fr"}, "com.acme/x": {"level": 1}}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


@pytest.fixture(autouse=True)
def _unmetered(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "rate", limits.Rate(limit=10**6, seconds=1))


def places(node):
    for key, value in node.items():
        yield node, key
        if isinstance(value, dict):
            yield from places(value)


@reusing_fixtures
@given(st.sampled_from(REQUESTS), st.booleans(), VALUES, st.data())
def test_any_value_in_any_place_gets_an_answer(request_, with_headers, value, data):
    options = {"declare": DECLARED, "capabilities": {"elicitation": {}}}
    headers, body = copy.deepcopy(compose(*request_, **options))
    node, key = data.draw(st.sampled_from(list(places(body))))
    node[key] = value
    with send(headers if with_headers else PLAIN, body, target="/mcp?own=com.acme/x") as reply:
        assert reply.status < 500
        if reply.status == 202:
            return
        first = next(events(reply)) if reply.is_stream else Answer(reply).json
    assert first.get("error", {}).get("code") != -32603


@reusing_fixtures
@given(st.text(), st.sampled_from(["assertion", "client_assertion", "scope", "resource"]))
def test_any_text_in_a_token_request_gets_an_oauth_answer(text, field):
    form = {
        "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        field: text,
    }
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Authorization": "Basic ZGVtby1jbGllbnQ6ZGVtby1zZWNyZXQ=",
    }
    answer = Answer(send(headers, urlencode(form).encode(), target="/mcp/auth/token"))
    assert answer.json["error"] in ("invalid_request", "invalid_grant", "invalid_client")
