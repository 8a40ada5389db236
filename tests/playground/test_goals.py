import pytest

from playground.labs.goals import FAILED, Step, advance, shortfall
from playground.protocol import TASKS, VERSION_KEY
from tests.playground.player import play


def step_of(when, **more):
    return Step(say="Do it.", when=when, **more)


@pytest.fixture
def exchanges(sandbox):
    return play("scenario: client-credentials", call="add", client=[TASKS]).exchanges[-2:]


@pytest.mark.parametrize(
    ("path", "expected", "holds"),
    [
        ("name", "add", True),
        ("status", {"one_of": [400, 200]}, True),
        ("url", {"contains": "protected"}, True),
        ("url", {"contains": "Protected"}, False),
        ("url", {"mentions": "Protected"}, True),
        ("url", {"mentions": "public"}, False),
        (f"request.params._meta.{VERSION_KEY}", "2026-07-28", True),
        ("request.params.arguments", {}, True),
        ("response.result.content.0.text", "5", True),
        ("response.result.content.0.text", 5, False),
        ("response.result.content.1", {"exists": True}, False),
        ("response.result.content.*.type", "text", True),
        ("response.result.content", {"at_least": 2}, False),
        ("response.result.content", {"contains": {"text": "5", "type": "text"}}, True),
        ("response.result.content", {"contains": "5"}, False),
        ("response.result.structuredContent.result", {"at_least": 5}, True),
        ("response.result.isError", 0, False),
        ("response.result.isError", {"one_of": [0, 1]}, False),
        ("response.error", {"exists": False}, True),
        ("response.error.code", {"not": -32021}, True),
        ("headers.MCP-NAME", {"not": {"contains": "ad"}}, False),
        ("response_headers.Content-Type", "application/json", True),
        ("client", {"contains": TASKS}, True),
        (f"server.{TASKS}", {"exists": True}, True),
        ("token.scope", {"contains": "tools:call"}, True),
        ("events.*.method", {"exists": True}, False),
        ("verdict", "authorized", True),
        ("url", {"starts_with": "/mcp/pro"}, True),
        ("url", {"starts_with": "protected"}, False),
        ("task", {"exists": True}, False),
    ],
)
def test_condition(exchanges, path, expected, holds):
    assert advance([step_of({path: expected})], 0, exchanges[-1:]) == holds


def test_steps_are_met_in_order_by_one_exchange_each(exchanges):
    discover, call = step_of({"method": "server/discover"}), step_of({"name": "add"})

    assert advance([discover, call], 0, exchanges) == 2
    assert advance([call, discover], 0, exchanges) == 1
    assert advance([call, call], 0, exchanges) == 1
    assert advance([call, discover], 1, exchanges) == 2


def test_shortfall_speaks_of_the_call_and_not_of_the_discovery(exchanges):
    step = step_of(
        {"response.result.content": {"exists": False}, "status": 400, "url": {"not": "a"}}
    )

    assert shortfall(step, exchanges) == [
        '`response.result.content` should be absent, but it was `[{"text": "5", "type": "text"}]`.',
        "`status` should be `400`, but it was `200`.",
    ]


TOOL_ERROR = "call: divide"
NOT_FOUND = "method: ping"
TASK = "{{scenario: tasks, arguments: {{seconds: 0, outcome: {}}}}}"


@pytest.mark.parametrize(
    ("source", "when", "met"),
    [
        (TOOL_ERROR, {"name": "divide"}, False),
        (TOOL_ERROR, {"status": 200, "response.result.resultType": "complete"}, False),
        (TOOL_ERROR, {"response.error": {"exists": False}}, False),
        (TOOL_ERROR, {"response.result.isError": {"exists": True}}, False),
        (TOOL_ERROR, {"verdict": {"not": "rejected"}}, False),
        (TOOL_ERROR, {"response.result.isError": True}, True),
        (TOOL_ERROR, {"verdict": "tool-error"}, True),
        ("call: crash", {"status": 200}, False),
        ("call: crash", {"response.error.code": {"not": -32021}}, False),
        ("call: crash", {"response.error": {"exists": True}}, True),
        ("{call: crash, arguments: {error: 1}}", {"request.params.arguments.error": 1}, False),
        (NOT_FOUND, {"method": "ping"}, False),
        (NOT_FOUND, {"status": {"not": 500}}, False),
        (NOT_FOUND, {"status": {"not": 200}}, True),
        (NOT_FOUND, {"status": {"one_of": [200, 404]}}, True),
        (NOT_FOUND, {"status": {"at_least": 400}}, True),
        ("auth: none", {"url": "/mcp/protected"}, False),
        ("auth: none", {"response_headers.WWW-Authenticate": {"contains": "Bearer"}}, True),
        (TASK.format("tool_error"), {"task.status": "completed"}, False),
        (TASK.format("tool_error"), {"response.result.result.isError": True}, True),
        (TASK.format("protocol_error"), {"method": "tasks/get"}, False),
        (TASK.format("protocol_error"), {"response.result.status": "failed"}, True),
        (TASK.format("protocol_error"), {"task.error.code": -32603}, True),
        ("{scenario: skill-digest, tamper: true}", {"method": "resources/read"}, False),
        ("{scenario: skill-digest, tamper: true}", {"verdict": "tampered"}, True),
    ],
)
def test_failed_exchange_meets_only_a_step_that_asks_for_its_failure(sandbox, source, when, met):
    last = play(source).exchanges[-1:]

    assert advance([step_of(when)], 0, last) == met
    assert advance([step_of(when, may_fail=True)], 0, last) == 1
    assert shortfall(step_of(when), last) == ([] if met else [FAILED])


@pytest.mark.parametrize(
    ("traceparent", "valid"),
    [
        (f"00-{'a' * 32}-{'b' * 16}-01", True),
        ("00-", False),
        (f"00-{'0' * 32}-{'b' * 16}-01", False),
        (f"00-{'a' * 32}-{'0' * 16}-01", False),
        (f"00-{'A' * 32}-{'b' * 16}-01", False),
        (f"00-{'a' * 32}-{'b' * 16}-01\n", False),
        (7, False),
    ],
)
def test_trace_is_there_only_if_its_traceparent_is_valid(sandbox, traceparent, valid):
    last = play(meta={"traceparent": traceparent}).exchanges[-1:]

    assert advance([step_of({"trace.id": {"exists": True}})], 0, last) == valid
