"""The negotiation decision table, row by row, against the sandbox process."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.shared.extension import validate_extension_identifier

from playground.protocol import APPS, SKILLS, TASKS, identifier_fault
from playground.setups.catalogue import LOCALE
from tests.playground.player import play

pytestmark = pytest.mark.usefixtures("sandbox")

YES, NO = [TASKS], []
GET_TASK = {"method": "tasks/get", "arguments": {"taskId": "t"}}


@pytest.mark.parametrize(
    ("client", "server", "request_keys", "kind", "status", "answer"),
    [
        (YES, YES, {"call": "build_report"}, "active", 200, "task"),
        (YES, YES, {"call": "run_import"}, "active", 200, "task"),
        (YES, YES, {"call": "add"}, "unused", 200, "complete"),
        (NO, YES, {"call": "build_report"}, "fallback", 200, "complete"),
        (NO, YES, {"call": "run_import"}, "rejected", 400, -32021),
        (NO, YES, GET_TASK, "rejected", 400, -32021),
        (YES, NO, {"call": "build_report"}, "fallback", 200, "complete"),
        (YES, NO, {"call": "run_import"}, "not-offered", 200, -32602),
        (YES, NO, GET_TASK, "not-offered", 404, -32601),
        (NO, NO, {"call": "build_report"}, "core", 200, "complete"),
        (NO, NO, GET_TASK, "not-offered", 404, -32601),
        (["tasks"], YES, {"call": "build_report"}, "malformed", 200, "complete"),
        (["tasks"], NO, {"call": "build_report"}, "malformed", 200, "complete"),
        (["tasks"], YES, {"call": "run_import"}, "rejected", 400, -32021),
        (NO, [SKILLS], {"method": "skills/list"}, "active", 200, "complete"),
        (NO, NO, {"method": "skills/list"}, "not-offered", 404, -32601),
    ],
)
def test_decision_table(client, server, request_keys, kind, status, answer):
    run = play(client=client, server=server, follow="manual", **request_keys)

    discovery, exchange = run.exchanges[:2]
    assert list(discovery.result["capabilities"].get("extensions", [])) == server
    assert list(exchange.declared) == client
    assert (exchange.verdict.kind, exchange.status) == (kind, status)
    assert (exchange.error_code or exchange.result["resultType"]) == answer


def test_client_that_needs_what_the_server_lacks_stops_after_discovery():
    run = play(call="build_report", client=YES, server=NO, client_requires=True)

    assert [exchange.method for exchange in run.exchanges] == ["server/discover"]
    assert run.verdict.kind == "not-offered"
    assert run.explanation is None


def test_client_goes_on_when_the_server_has_what_it_needs():
    run = play(call="run_import", client=YES, server=YES, client_requires=True, follow="manual")

    assert run.verdict.kind == "active"


@pytest.mark.parametrize(
    ("call", "client", "server", "words"),
    [
        ("build_report", NO, YES, "The server has Tasks but the client did not"),
        ("build_report", YES, NO, "The client declared Tasks but the server does not"),
        ("show_chart", [APPS], NO, "The client declared MCP Apps but the server does not"),
        ("add", [TASKS, LOCALE], [LOCALE], "Both sides have Locale"),
    ],
)
def test_verdict_names_the_side_and_the_extension(call, client, server, words):
    assert play(call=call, client=client, server=server).verdict.sentence.startswith(words)


def test_negotiation_is_still_judged_behind_a_token():
    assert play(call="build_report", auth="client-credentials").verdict.kind == "fallback"


def test_old_handshake_advertises_just_what_its_session_can_use():
    both = [TASKS, "a.b/x"]
    run = play(call="build_report", client=both, server=both, version="2025-11-25")

    assert list(run.advertised) == ["a.b/x"]
    assert run.verdict.kind == "fallback"


@pytest.mark.parametrize(
    ("client", "server", "kind", "greeting"),
    [
        ({LOCALE: {"language": "fr"}}, [LOCALE], "active", "Bonjour"),
        ({LOCALE: {"language": "xx"}}, [LOCALE], "unused", "Hello"),
        ({LOCALE: {"language": ["fr"]}}, [LOCALE], "unused", "Hello"),
        ({LOCALE: {"language": "fr"}}, [], "fallback", "Hello"),
    ],
)
def test_settings_decide_the_greeting(client, server, kind, greeting):
    run = play(call="greet", client=client, server=server)

    assert run.verdict.kind == kind
    assert run.exchanges[-1].result["content"][0]["text"].startswith(greeting)


@pytest.mark.parametrize(
    ("server_has", "required", "kind"),
    [("a.b/x", True, "active"), ("a.b/x-v2", False, "fallback"), ("a.b/x-v2", True, "rejected")],
)
def test_own_extension_breaks_when_one_side_moves_to_v2(server_has, required, kind):
    server = {server_has: {"level": "é &"}}
    run = play(call="use_extension", client=["a.b/x"], server=server, server_requires=required)

    assert run.advertised == server
    assert run.verdict.kind == kind
    assert server_has in run.verdict.sentence


def test_raw_request_claims_nothing_about_a_server_that_it_did_not_discover():
    run = play(call="greet", client=[LOCALE], raw=True)

    assert run.verdict.sentence == "The server answered `tools/call` with a result."


def test_apps_without_its_mime_type_gives_text_and_says_why():
    run = play(call="show_chart", client={APPS: {}})

    assert (run.app, run.explanation.mistake) == (None, "settings")


@given(
    st.text("aZ9-._/é", max_size=9) | st.from_regex(r"[a1]{1,2}[.-]?b?/[a_]{0,3}", fullmatch=True)
)
def test_identifier_rule_agrees_with_the_sdk(identifier):
    try:
        validate_extension_identifier(identifier, owner="test")
    except TypeError:
        assert identifier_fault(identifier)
    else:
        assert not identifier_fault(identifier)
