"""A verdict gives the true reason, whichever way the request is sent."""

import pytest

from playground.client import conversation
from playground.client.runs import Next, Run
from playground.protocol import APPS, TASKS
from playground.setups.catalogue import LOCALE
from playground.verdicts.answers import verdict_of
from tests.playground import player
from tests.playground.player import CALLER, play

pytestmark = pytest.mark.usefixtures("sandbox")

OLD = {"version": "2025-11-25"}
LISTEN = {"listen": {"toolsListChanged": True}}
WAYS = [OLD, {"version": "both"}, {"meta": {"progressToken": 1}}, LISTEN]
GET_TASK = {"method": "tasks/get", "arguments": {"taskId": "gone"}, "client": [TASKS]}
TOO_OLD = "Tasks needs 2026-07-28"


@pytest.fixture(autouse=True)
def _brief_listening(monkeypatch):
    monkeypatch.setattr(player, "LISTEN_SECONDS", 0.6)


def said(run):
    return f"{run.verdict.sentence} {run.explanation.text if run.explanation else ''}"


def go_on(run, **form):
    """Resume a run as the site does: from its signed state."""
    run = Run.unsign(CALLER, run.sign())
    list(conversation.resume(run, form))
    return run


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("tamper", "kind"), [(True, "tampered"), (False, "verified")])
def test_skill_is_checked(way, tamper, kind):
    assert play("scenario: skill-digest", tamper=tamper, **way).verdict.kind == kind


@pytest.mark.parametrize("way", WAYS)
def test_app_is_loaded_and_can_call_back(way):
    run = play("scenario: apps", **way)
    assert "<html" in run.app["html"]

    run = go_on(run, message='{"method": "tools/call", "params": {"name": "chart_data"}}')

    assert run.reply["result"]["structuredContent"]["quarter"] == "Q1"
    assert run.exchanges[-1].in_session == (way == OLD)


@pytest.mark.parametrize(
    ("keys", "kind", "words"),
    [
        ({"read": "skill://release-notes/SKILL.md", "raw": True}, "unverified", "not compared"),
        ({"call": "divide", **LISTEN}, "tool-error", "divide by zero"),
        ({"call": "build_report", "client": [TASKS], **OLD}, "fallback", TOO_OLD),
        ({"call": "build_report", **OLD}, "core", TOO_OLD),
        ({"call": "run_import", **OLD}, "tool-error", "needs protocol version 2026-07-28"),
        ({"client": [TASKS], "client_requires": True, **OLD}, "not-offered", TOO_OLD),
        (GET_TASK | OLD, "not-offered", TOO_OLD),
        (GET_TASK, "protocol-error", "`ttlMs`"),
        ({"call": "greet", "client": {LOCALE: {"language": "xx"}}}, "unused", '`"xx"`, is not'),
        ({"call": "greet", "client": {LOCALE: {}}}, "unused", "name no `language`"),
        ({"client": [TASKS], "server": []}, "core", "made no difference"),
        ({"client": [], "server": [TASKS]}, "core", "with a result"),
        ({"call": "use_extension", "client": ["a.b/x"]}, "fallback", "client declared `a.b/x` but"),
        ({"call": "use_extension", "client": ["x"]}, "malformed", "no prefix"),
        (
            {"call": "use_extension", "server": ["a.b/x"], "server_requires": True, **OLD},
            "rejected",
            "in `initialize`",
        ),
        ({"auth": "enterprise", "server": []}, "authorized", "not advertise Enterprise"),
        ({"auth": "client-credentials", "server": []}, "authorized", "not advertise Client cred"),
        ({"auth": "client-credentials", "fault": "expired", **OLD}, "unauthorized", "`exp`"),
        (
            {"listen": {"taskIds": ["gone"], "toolsListChanged": True}, "client": [TASKS]},
            "core",
            "no such task",
        ),
        ({"listen": {"resourceSubscription": ["demo://clock"]}}, "core", "leaves out"),
        ({"read": "demo://é", "headers": {"Mcp-Name": "demo://é"}}, "protocol-error", "=?base64?"),
        ({"headers": {"Mcp-Session-Id": "closed"}, **OLD}, "protocol-error", "session has ended"),
    ],
)
def test_reason(keys, kind, words):
    run = play(**keys)

    assert run.verdict.kind == kind
    assert words in said(run)


@pytest.mark.parametrize("move", [Next.POLL, Next.WATCH])
def test_task_that_has_expired_is_explained(move):
    run = play("scenario: tasks", follow="manual")
    run.wait(move, task="gone")

    run = go_on(run)

    assert (run.verdict.kind, run.next) == ("protocol-error", None)
    assert "`ttlMs`" in said(run)


def test_form_whose_state_has_expired_is_explained():
    run = play("scenario: elicitation")
    run.held["state"] = "lapsed"

    assert "`requestState` has expired" in said(go_on(run, reply="decline"))


@pytest.mark.parametrize(
    "keys",
    [
        {"call": "run_import", "client": [TASKS], "follow": "manual"},
        {"call": "book_room", "capabilities": {"elicitation": {}}},
        {"call": "show_chart", "client": [APPS]},
    ],
)
def test_token_that_expires_during_a_run_is_explained(keys):
    run = play(auth="client-credentials", **keys)
    run.token = play("scenario: expired-token").token

    run = go_on(run, message='{"method": "tools/call", "params": {"name": "chart_data"}}')

    assert run.verdict.kind == "unauthorized"
    assert "five minutes" in said(run)
    assert not run.reply or "has expired" in run.reply["error"]["message"]


@pytest.mark.parametrize(
    ("client", "server", "kind"),
    [
        ([TASKS], [TASKS], "active"),
        ([TASKS], [], "fallback"),
        ([], [TASKS], "fallback"),
        ([], [], "core"),
    ],
)
def test_another_server_s_tool_is_not_taken_for_the_sandbox_s(client, server, kind):
    exchange = play(call="greet", client=client, server=server).exchanges[-1]
    exchange.in_sandbox = False

    assert verdict_of(exchange).kind == kind
    assert "Locale" not in verdict_of(exchange).sentence
