import pytest

from playground.goals import Step, advance, shortfall
from playground.protocol import TASKS, VERSION_KEY
from tests.playground.player import play


@pytest.fixture
def exchanges(sandbox):
    return play("scenario: client-credentials", call="add", client=[TASKS]).exchanges[-2:]


@pytest.mark.parametrize(
    ("path", "expected", "holds"),
    [
        ("name", "add", True),
        ("status", {"one_of": [400, 200]}, True),
        ("url", {"contains": "protected"}, True),
        (f"request.params._meta.{VERSION_KEY}", "2026-07-28", True),
        ("request.params.arguments", {}, True),
        ("response.result.content.0.text", "5", True),
        ("response.result.content.0.text", 5, False),
        ("response.result.content.1", {"exists": True}, False),
        ("response.result.content.*.type", "text", True),
        ("response.result.content", {"at_least": 2}, False),
        ("response.result.structuredContent.result", {"at_least": 5}, True),
        ("response.result.isError", 0, False),
        ("response.error", {"exists": False}, True),
        ("response.error.code", {"not": -32021}, True),
        ("headers.MCP-NAME", {"not": {"contains": "ad"}}, False),
        ("response_headers.Content-Type", "application/json", True),
        ("client", {"contains": TASKS}, True),
        (f"server.{TASKS}", {"exists": True}, True),
        ("token.scope", {"contains": "tools:call"}, True),
        ("events.*.method", {"exists": True}, False),
        ("verdict", "authorized", True),
    ],
)
def test_condition(exchanges, path, expected, holds):
    assert advance([Step("", {path: expected})], 0, exchanges[-1:]) == holds


def test_steps_are_met_in_order_by_one_exchange_each(exchanges):
    discover, call = Step("", {"method": "server/discover"}), Step("", {"name": "add"})

    assert advance([discover, call], 0, exchanges) == 2
    assert advance([call, discover], 0, exchanges) == 1
    assert advance([call, call], 0, exchanges) == 1
    assert advance([call, discover], 1, exchanges) == 2


def test_shortfall_speaks_of_the_call_and_not_of_the_discovery(exchanges):
    step = Step(
        "", {"response.result.content": {"exists": False}, "status": 400, "url": {"not": 1}}
    )

    assert shortfall(step, exchanges) == [
        '`response.result.content` should be absent, but it was `[{"text": "5", "type": "text"}]`.',
        "`status` should be `400`, but it was `200`.",
    ]
