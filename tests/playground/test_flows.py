"""What the client does for each scenario, against the sandbox process."""

import pytest

from playground.client import apps, conversation, skills
from playground.client.runs import Run
from playground.exchanges import decode_token, header
from playground.setups.catalogue import EXTENSIONS, OFFERED, SCENARIOS
from playground.setups.setup import Setup
from tests.playground import player
from tests.playground.player import CALLER, play

pytestmark = pytest.mark.usefixtures("sandbox")

FIRST_VERDICTS = {
    "core": "discover list-tools call-tool read-resource get-prompt completion caching "
    "then-and-now",
    "tool-error": "tool-error",
    "input-required": "elicitation",
    "protocol-error": "missing-meta header-mismatch unsupported-version old-initialize "
    "unknown-tool not-json",
    "active": "negotiation settings own-extension tasks task-input task-failure task-cancel "
    "task-notifications apps skills",
    "fallback": "fallback",
    "rejected": "required-extension breaking-change",
    "not-offered": "not-offered",
    "malformed": "malformed-identifier",
    "verified": "skill-digest",
    "authorized": "client-credentials enterprise-auth",
    "unauthorized": "no-token wrong-audience expired-token missing-scope",
    None: "progress listen",
}
OLD_HANDSHAKE = """
headers: {MCP-Protocol-Version: null, Mcp-Method: null}
body:
  jsonrpc: "2.0"
  id: 1
  method: initialize
  params: {protocolVersion: 2025-11-25, capabilities: {}, clientInfo: {name: old, version: "1"}}
"""


def methods(run):
    return [exchange.method or exchange.sent.http_method for exchange in run.exchanges]


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario_starts_with_its_verdict(name):
    run = Run(CALLER, Setup.from_keys(SCENARIOS[name].keys))
    conversation.start(run)

    assert name in FIRST_VERDICTS[run.verdict and run.verdict.kind].split()


def test_form_offers_what_the_sandbox_has():
    run = play(method="tools/list")

    tools = {tool["name"] for tool in run.exchanges[-1].result["tools"]}
    offered = {offer.name for offer in OFFERED.values() if offer.method == "tools/call"}
    assert offered == tools - {"chart_data"}
    assert run.advertised.keys() == EXTENSIONS.keys()


@pytest.mark.parametrize(
    ("source", "mistake", "words"),
    [
        ("scenario: missing-meta", "missing-meta", "clientCapabilities"),
        ("scenario: header-mismatch", "header", "says `divide`, but the body says `add`"),
        ("headers: {mcp-method: null}", "header", "`Mcp-Method` header is missing"),
        (
            "{call: get_weather, arguments: {region: eu}, headers: {Mcp-Param-Region: null}}",
            "header",
            "x-mcp-header",
        ),
        ("scenario: unsupported-version", "version", "`supported`"),
        ("scenario: old-initialize", "removed-method", "no handshake"),
        ("body: {jsonrpc: '2.0', id: 1, method: initialize}", "removed-method", "no handshake"),
        ("method: tools/lust", "unknown-method", "spelling"),
        ("scenario: not-json", "not-json", "not JSON"),
        ("body: [1]", "envelope", "batch"),
        ("{client: [tasks], raw: true}", "identifier", "no prefix"),
        ("{client: [1a/b], call: run_import}", "identifier", "start with a letter"),
        ("scenario: missing-scope", "scope", "403"),
        ("scenario: expired-token", "token", "`exp`"),
        ("{scenario: enterprise-auth, fault: wrong-audience}", "token", "`aud`"),
        ("{scenario: enterprise-auth, user: contractor}", "policy", "cannot overrule"),
        ("headers: {Accept: text/html}", "transport", "`Accept`"),
        ("headers: {Content-Type: null}", "transport", "`Content-Type: application/json`"),
        ("headers: {Origin: 'https://other.example'}", "transport", "`Origin`"),
        ("raw: {method: GET, target: /mcp, headers: '', body: ''}", "transport", "POST"),
        (OLD_HANDSHAKE, "removed-method", "also serves older clients"),
        (OLD_HANDSHAKE.replace("initialize", "tools/list"), "header", "needs a live session"),
    ],
)
def test_mistake_is_explained(source, mistake, words):
    explanation = play(source).explanation

    assert explanation.mistake == mistake
    assert words in explanation.text


@pytest.mark.parametrize("region", ["eu", " Zoë "])
def test_marked_argument_travels_in_a_header(region):
    call = play(call="get_weather", arguments={"region": region}).exchanges[-1]

    assert call.succeeded
    assert header(call.sent.headers, "Mcp-Param-Region") in ("eu", "=?base64?IFpvw6sg?=")


def test_elicitation_is_retried_with_a_new_id_the_answer_and_the_same_state():
    run = play("scenario: elicitation", answer={"name": "Ada", "people": 4})

    _, asked, retry = run.exchanges
    content = {"name": "Ada", "people": 4, "projector": False}
    assert retry.request["params"]["inputResponses"]["booking"]["content"] == content
    assert retry.request["params"]["requestState"] == asked.result["requestState"]
    assert retry.request["id"] != asked.request["id"]
    assert "Ada" in retry.result["content"][0]["text"]


def test_declining_sends_no_content():
    retry = play("scenario: elicitation", action="decline").exchanges[-1]

    assert retry.request["params"]["inputResponses"] == {"booking": {"action": "decline"}}
    assert retry.succeeded


@pytest.mark.parametrize("follow", ["poll", "listen"])
@pytest.mark.parametrize(
    ("arguments", "move", "kind", "words"),
    [
        ({}, {}, "active", "completed"),
        ({"outcome": "tool_error"}, {}, "tool-error", "completed"),
        ({"outcome": "protocol_error"}, {}, "protocol-error", "-32603"),
        ({"seconds": 30}, {"cancel": True}, "active", "cancelled"),
        ({"confirm": True}, {}, "input-required", "tasks/update"),
        ({"confirm": True}, {"answer": {"overwrite": True}}, "active", "completed"),
    ],
)
def test_task_is_followed_to_its_end(follow, arguments, move, kind, words):
    run = play("scenario: task-input", arguments={"seconds": 0} | arguments, follow=follow, **move)

    assert run.verdict.kind == kind
    assert words in run.verdict.sentence


def test_listening_hears_the_change_that_the_request_makes(monkeypatch):
    monkeypatch.setattr(player, "LISTEN_SECONDS", 1)
    uri = "demo://counters/heard"
    run = play(
        call="bump_counter", arguments={"name": "heard"}, listen={"resourceSubscriptions": [uri]}
    )

    assert methods(run) == ["server/discover", "tools/call", "subscriptions/listen"]
    assert run.exchanges[-1].events[-1]["params"]["uri"] == uri
    assert run.verdict.sentence.endswith("sent 1 notification.")


def test_token_endpoint_s_401_does_not_send_the_learner_to_resource_metadata():
    headers = "Content-Type: application/x-www-form-urlencoded"
    run = play(raw={"method": "POST", "target": "/mcp/auth/token", "headers": headers, "body": ""})

    assert (run.verdict.kind, run.explanation) == ("unauthorized", None)
    assert run.verdict.sentence.startswith("The auth server refused")


def test_foreign_origin_is_an_http_error():
    assert play("headers: {Origin: 'https://other.example'}").verdict.kind == "http-error"


def test_tampered_skill_file_fails_the_digest_check():
    assert play("scenario: skill-digest", tamper=True).verdict.kind == "tampered"


@pytest.mark.parametrize("key", ["size", "digest", "frontmatter"])
def test_skill_file_must_match_each_part_of_its_entry(key):
    _, listing, reading = play("scenario: skill-digest").exchanges
    [entry] = [skill for skill in listing.result["skills"] if skill["uri"] == reading.name]
    [file] = [file for file in entry["resources"] if file["uri"] == reading.name]
    if key == "frontmatter":
        entry[key]["description"] = "Something harmless."
    else:
        file[key] *= 2

    verdict = skills.check(entry, reading.name, reading.result["contents"][0]["text"])

    assert (verdict.kind, verdict.marks) == ("tampered", (key,))


def test_chosen_uri_is_read_and_checked_whatever_is_left_in_the_arguments():
    run = play("scenario: skill-digest", arguments={"uri": "skill://commit-messages/SKILL.md"})

    assert run.exchanges[-1].name == "skill://release-notes/SKILL.md"
    assert run.verdict.kind == "verified"


def test_old_client_holds_a_session_and_new_one_does_not():
    run = play("scenario: then-and-now")

    assert methods(run) == [
        *["initialize", "notifications/initialized", "tools/call", "DELETE"],
        *["server/discover", "tools/call"],
    ]
    session = header(run.exchanges[0].response_headers, "Mcp-Session-Id")
    sent = [header(exchange.sent.headers, "Mcp-Session-Id") for exchange in run.exchanges]
    assert session
    assert sent == ["", session, session, session, "", ""]


def test_token_works_whether_or_not_the_server_advertises_its_flow():
    assert play("scenario: client-credentials", server=[]).verdict.kind == "authorized"


def test_old_client_can_use_a_token():
    run = play("scenario: client-credentials", version="2025-11-25")

    assert (run.verdict.kind, run.exchanges[-1].status) == ("authorized", 200)


def test_enterprise_tokens_each_name_their_own_audience():
    run = play("scenario: enterprise-auth")

    issued = [e.response for e in run.exchanges if e.sent.target.endswith("/token")]
    tokens = [decode_token(answer.get("id_token") or answer["access_token"]) for answer in issued]
    assert [token["claims"]["aud"] for token in tokens] == [
        "demo-client",
        "http://testserver/mcp/auth",
        "http://testserver/mcp/protected",
    ]
    assert tokens[1]["header"]["typ"] == "oauth-id-jag+jwt"


@pytest.mark.parametrize(
    ("change", "party", "status"),
    [
        ({"fault": "wrong-audience"}, "Auth server", 400),
        ({"fault": "expired"}, "Server", 401),
        ({"fault": "missing-scope"}, "Server", 403),
        ({"user": "intern"}, "Server", 403),
        ({"user": "contractor"}, "Identity provider", 400),
    ],
)
def test_broken_enterprise_flow_is_refused_by_the_right_party(change, party, status):
    run = play("scenario: enterprise-auth", **change)

    assert (run.exchanges[-1].sent.party, run.exchanges[-1].status) == (party, status)
    assert run.verdict.kind == "unauthorized"


def test_host_passes_on_only_the_tools_that_an_app_may_call():
    run = play("scenario: apps", app_call="chart_data")
    assert run.reply["result"]["structuredContent"]["quarter"] == "Q1"

    _, listing, call, *_ = run.exchanges
    tools = {tool["name"]: tool for tool in listing.result["tools"]}
    tools["add"]["_meta"] = {"ui": {"visibility": ["model"]}}
    apps.load(run, call, tools["show_chart"], list(tools.values()))
    sent = len(run.exchanges)
    list(
        conversation.resume(run, {"message": '{"method": "tools/call", "params": {"name": "add"}}'})
    )
    assert (run.reply["error"]["code"], len(run.exchanges)) == (-32602, sent)
