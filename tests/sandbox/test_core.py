import hashlib
import json

import pytest

from tests.sandbox.wire import PLAIN, Answer, call, compose, events, listen, rpc, send

pytestmark = pytest.mark.usefixtures("sandbox")

FORMS = {"elicitation": {}}
UI = {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}


def read(uri, **options):
    return rpc("resources/read", {"uri": uri}, **options).result


def book(**params):
    return rpc("tools/call", {"name": "book_room", **params}, capabilities=FORMS)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(("a", "b", "text"), [(2, 3, "5"), (0.5, -2, "-1.5")])
def test_add_gives_text_and_structure(a, b, text):
    answer = call("add", {"a": a, "b": b})
    assert (answer.text, answer.result["structuredContent"]) == (text, {"result": a + b})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("divide", {}), ("add", {"a": "two"}), ("add", {"a": 1e308}), ("add", {"a": float("nan")})],
)
def test_bad_values_are_a_tool_error(tool, arguments):
    assert call(tool, arguments).result["isError"] is True


@pytest.mark.parametrize(
    ("method", "params", "options", "failure"),
    [
        ("ping", {}, {}, (404, -32601)),
        ("initialize", {}, {}, (404, -32601)),
        ("tools/call", {"name": "absent"}, {}, (200, -32602)),
        ("prompts/get", {"name": "absent"}, {}, (200, -32602)),
        ("resources/read", {"uri": "demo://planets/pluto"}, {}, (200, -32602)),
        ("skills/get", {"uri": "skill://absent/SKILL.md"}, {}, (200, -32602)),
        ("tools/call", {"name": "crash"}, {}, (200, -32603)),
        ("tools/call", {"name": "add"}, {"headers": {"Mcp-Name": "greet"}}, (400, -32020)),
        ("tools/call", {"name": "get_weather", "arguments": {"region": "us"}}, {}, (400, -32020)),
        ("tools/list", {}, {"headers": {"MCP-Protocol-Version": "2025-11-25"}}, (400, -32020)),
        ("tools/call", {"name": "book_room"}, {}, (400, -32021)),
        ("tools/list", {}, {"version": "2099-01-01"}, (400, -32022)),
        ("tools/list", {}, {"headers": {"Origin": "https://other.example"}}, (403, 403)),
        ("tools/list", {"deep": nested(31)}, {}, (400, 400)),
        ("tools/list", {"long": "x" * 65536}, {}, (413, 413)),
    ],
)
def test_each_mistake_has_its_status_and_code(method, params, options, failure):
    assert rpc(method, params, **options).failure == failure


def test_a_request_at_the_limits_is_served():
    assert rpc("tools/list", {"deep": nested(30), "long": "x" * 60000}).result["tools"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{", -32700),
        (b"\xff", -32700),
        (b"[" * 50000, -32700),
        (b"[]", -32600),
        ({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, -32602),
    ],
    ids=["cut", "binary", "deep", "batch", "no-meta"],
)
def test_a_faulty_body_is_a_bad_request(body, code):
    assert Answer(send(compose("tools/list")[0], body)).failure == (400, code)


def test_a_missing_version_header_is_named_and_not_taken_for_an_old_client():
    headers, body = compose("tools/list")
    del headers["MCP-Protocol-Version"]
    assert Answer(send(headers, body)).failure == (400, -32020)


def test_http_mistakes_are_refused_before_json_rpc():
    assert Answer(send(PLAIN, method="GET")).status == 405
    assert rpc("tools/list", headers={"Accept": "text/html"}).status == 406


def test_progress_comes_before_the_result():
    answer = call("count", {"to": 2}, meta={"progressToken": "p"})
    *progress, _ = events([answer.body])
    assert [note["params"]["progress"] for note in progress] == [1, 2]
    assert answer.text == "Counted to 2."


def test_a_booking_takes_two_round_trips():
    asked = book().result
    schema = asked["inputRequests"]["booking"]["params"]["requestedSchema"]
    assert list(schema["properties"]) == ["name", "people", "projector"]

    def retry(response, state=asked["requestState"]):
        return book(inputResponses={"booking": response}, requestState=state)

    accepted = {"action": "accept", "content": {"name": "Ada", "people": 3}}
    assert retry(accepted).text == "Library is booked for Ada, party of 3."
    assert retry({"action": "decline"}).text == "Library was not booked."
    assert "people" in retry({"action": "accept", "content": {"name": "A", "people": 99}}).text
    assert retry(accepted, state="asked").failure == (200, -32602)


def test_completion_narrows_by_what_was_typed():
    def complete(ref, name, value):
        params = {"ref": ref, "argument": {"name": name, "value": value}}
        return rpc("completion/complete", params).result["completion"]["values"]

    planets = {"type": "ref/resource", "uri": "demo://planets/{name}"}
    assert complete(planets, "name", "M") == ["mars", "mercury"]
    assert complete({"type": "ref/prompt", "name": "explain"}, "topic", "ta") == ["tasks"]


def test_only_what_cannot_change_may_be_cached():
    mars, clock, tools = read("demo://planets/mars"), read("demo://clock"), rpc("tools/list").result
    assert json.loads(mars["contents"][0]["text"])["position"] == 4
    hints = [(result["ttlMs"], result["cacheScope"]) for result in (mars, clock, tools)]
    assert hints == [(3_600_000, "public"), (0, "private"), (60_000, "public")]


def test_a_listener_hears_only_its_own_counter():
    with listen({"resourceSubscriptions": ["demo://counters/mine"]}) as stream:
        heard = events(stream)
        assert next(heard)["method"] == "notifications/subscriptions/acknowledged"
        call("bump_counter", {"name": "theirs"})
        value = call("bump_counter", {"name": "mine"}, target="/mcp?extensions=").text
        assert next(heard)["params"]["uri"] == "demo://counters/mine"
    assert read("demo://counters/mine")["contents"][0]["text"] == value


def test_the_clock_ticks_unprompted():
    with listen({"resourceSubscriptions": ["demo://clock"]}) as stream:
        heard = events(stream)
        next(heard)
        assert next(heard)["params"]["uri"] == "demo://clock"


def test_the_chart_is_an_app_only_when_both_sides_have_apps():
    def chart_tools(target):
        tools = rpc("tools/list", target=target).result["tools"]
        return {tool["name"]: tool.get("_meta") for tool in tools if "chart" in tool["name"]}

    active = call("show_chart", declare=UI)
    uri = active.result["_meta"]["ui"]["resourceUri"]
    assert read(uri)["contents"][0]["mimeType"] == "text/html;profile=mcp-app"
    assert chart_tools("/mcp")["chart_data"] == {"ui": {"resourceUri": uri, "visibility": ["app"]}}
    assert chart_tools("/mcp?extensions=") == {"show_chart": None}
    for fallback in call("show_chart"), call("show_chart", declare=UI, target="/mcp?extensions="):
        assert "ui" not in fallback.result["_meta"]
        assert fallback.text == active.text == "Books lent in Q1: Jan 120, Feb 95, Mar 140."


@pytest.mark.parametrize(("target", "matches"), [("/mcp", True), ("/mcp?tamper=1", False)])
def test_skill_files_match_their_digests_unless_tampered_with(target, matches):
    files = [file for skill in rpc("skills/list").result["skills"] for file in skill["resources"]]
    assert len(files) == 4
    for file in files:
        content = read(file["uri"], target=target)["contents"][0]["text"].encode()
        assert len(content) == file["size"]
        assert (f"sha256:{hashlib.sha256(content).hexdigest()}" == file["digest"]) is matches
