import json
from urllib.parse import urlencode

import pytest

from tests.sandbox.wire import TASKS, call, rpc

pytestmark = pytest.mark.usefixtures("sandbox")

LOCALE = "com.example/locale"
UI = "io.modelcontextprotocol/ui"
BARE = "/mcp?extensions="


def advertised(target):
    return rpc("server/discover", target=target).result["capabilities"].get("extensions", {})


def own(identifier="com.acme/trace", **query):
    return f"{BARE}&{urlencode({'own': identifier, **query})}"


def test_the_endpoint_advertises_all_six_extensions():
    assert advertised("/mcp") == {
        TASKS: {},
        UI: {},
        "io.modelcontextprotocol/skills": {"directoryRead": True},
        "io.modelcontextprotocol/oauth-client-credentials": {},
        "io.modelcontextprotocol/enterprise-managed-authorization": {},
        LOCALE: {"languages": ["de", "en", "es", "fr"]},
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [("", set()), (f"{UI},%20{TASKS},{UI}", {UI, TASKS}), (f"tasks,acme/x,,{UI}", {UI})],
)
def test_the_query_chooses_the_extensions(names, expected):
    assert set(advertised(BARE + names)) == expected


@pytest.mark.parametrize("target", ["/mcp", BARE])
def test_every_tool_can_be_called_with_no_arguments(target):
    tools = rpc("tools/list", target=target).result["tools"]
    failed = set()
    for tool in tools:
        options = {"declare": {TASKS: {}}, "capabilities": {"elicitation": {}}}
        answer = call(tool["name"], target=target, **options)
        if "error" in answer.json or answer.result.get("isError"):
            failed.add(tool["name"])
    assert failed == {"divide", "crash", "use_extension"}


def test_an_extension_on_both_sides_is_usable_but_not_forced():
    assert call("build_report", declare={TASKS: {}}).result["resultType"] == "task"
    assert call("add", declare={TASKS: {}}).text == "5"


@pytest.mark.parametrize(
    ("declare", "target"), [({}, "/mcp"), ({TASKS: {}}, BARE), ({}, BARE), ({"tasks": {}}, "/mcp")]
)
def test_an_optional_extension_falls_back_to_core(declare, target):
    answer = call("build_report", declare=declare, target=target)
    assert answer.result["resultType"] == "complete"
    assert answer.text.startswith("Report ready")


def test_a_required_extension_that_the_client_lacks_is_named():
    answer = call("run_import")
    assert answer.failure == (400, -32021)
    assert answer.json["error"]["data"] == {"requiredCapabilities": {"extensions": {TASKS: {}}}}


@pytest.mark.parametrize("declare", [{}, {TASKS: {}}])
def test_a_server_without_tasks_has_neither_its_methods_nor_its_tool(declare):
    assert rpc("tasks/get", {"taskId": "x"}, declare=declare, target=BARE).failure == (404, -32601)
    assert call("run_import", declare=declare, target=BARE).failure == (200, -32602)


@pytest.mark.parametrize(
    ("declared", "target", "greeting"),
    [
        ({"language": "fr"}, "/mcp", "Bonjour"),
        ({"language": "fr"}, BARE, "Hello"),
        ({"language": ["fr"]}, "/mcp", "Hello"),
        ({}, "/mcp", "Hello"),
    ],
)
def test_settings_count_only_when_both_sides_have_the_extension(declared, target, greeting):
    assert call("greet", declare={LOCALE: declared}, target=target).text == f"{greeting}, world!"


def test_the_learners_extension_is_advertised_to_them_alone():
    target = own(own_settings=json.dumps({"level": 2}))
    assert advertised(target) == {"com.acme/trace": {"level": 2}}
    assert advertised(BARE) == {}
    answer = call("use_extension", declare={"com.acme/trace": {"on": True}}, target=target)
    assert answer.result["structuredContent"] == {
        "identifier": "com.acme/trace",
        "active": True,
        "serverSettings": {"level": 2},
        "clientSettings": {"on": True},
    }


def test_settings_that_json_cannot_hold_become_null():
    assert advertised(own(own_settings='{"a": 1e999}')) == {"com.acme/trace": {"a": None}}


def test_a_new_version_of_an_identifier_is_another_extension():
    old = {"com.acme/trace": {}}
    optional = call("use_extension", declare=old, target=own("com.acme/trace-v2"))
    required = call("use_extension", declare=old, target=own("com.acme/trace-v2", own_required=1))
    assert optional.result["structuredContent"]["active"] is False
    assert required.failure == (400, -32021)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (own("trace"), "not an identifier"),
        (own(TASKS), "built in"),
        (own(own_settings="{level: 2}"), "not JSON"),
        (own(own_settings="[]"), "must be an object"),
    ],
)
def test_a_faulty_extension_is_refused_with_the_cause(target, cause):
    answer = rpc("server/discover", target=target)
    assert answer.failure == (400, -32600)
    assert cause in answer.json["error"]["message"]
