import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from playground.client import runs
from playground.client.apps import policy_for
from playground.diagram import link_to
from playground.highlighting import json_html
from playground.protocol import CAPABILITIES_KEY, TASKS
from playground.setups.catalogue import OFFERED
from tests.playground.web import (
    HTMX,
    fields_of,
    form_at,
    resume,
    send,
    send_scenario,
    soup,
    verdict,
)

pytestmark = pytest.mark.usefixtures("sandbox", "db")


class Scripted(BaseHTTPRequestHandler):
    """A server that keeps all its traffic, and fails in the way that the tool's name says."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        error = {"error": {"code": -32602, "message": "Bad <b>params</b>"}}
        status, answer = {
            "is_error": (200, {"result": {"isError": True, "content": [{"text": "Oops"}]}}),
            "rpc_error": (200, error),
            "http_400": (400, error),
            "http_500": (500, "Internal Server Error"),
            "nonsense": (200, "<html>"),
        }.get(self.headers["Mcp-Name"], (200, {"result": {"capabilities": {}, "é": 1.0}}))
        if self.headers["Mcp-Name"] == "silence":
            self.server.finished.wait()
            return
        text = answer if isinstance(answer, str) else json.dumps(answer, indent=3)
        self.server.traffic.append((self.headers.items(), body, text))
        self.send_response_only(status)
        self.send_header("X-Number", str(len(self.server.traffic)))
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def scripted(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.traffic, server.finished = [], threading.Event()
        settings.SANDBOX_URL = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_log_shows_every_exchange_as_it_went_over_the_wire(client, scripted):
    pages = [soup(send_scenario(client, name)) for name in ("list-tools", "call-tool")]

    rows = [row for page in pages for row in page.select(".pg-rows > li")]
    methods = [json.loads(body)["method"] for _, body, _ in scripted.traffic]
    assert methods == ["server/discover", "tools/list", "server/discover", "tools/call"]
    shown = zip(rows[::2], rows[1::2], scripted.traffic, strict=True)
    for number, (request, response, (headers, body, answer)) in enumerate(shown, start=1):
        lines = [f"{name}: {value}" for name, value in headers]
        assert request.select_one(".pg-head").text.splitlines() == ["POST /mcp", *lines]
        assert request.select_one(".pg-wire").text == body
        assert response.select_one(".pg-head").text == f"HTTP 200 OK\nX-Number: {number}"
        assert response.select_one(".pg-wire").text == answer


@pytest.mark.parametrize(
    ("tool", "kind", "words"),
    [
        ("is_error", "tool-error", "the tool itself failed: “Oops”"),
        ("rpc_error", "protocol-error", "HTTP 200 with JSON-RPC error -32602: “Bad <b>params</b>”"),
        ("http_400", "protocol-error", "HTTP 400 with JSON-RPC error -32602: “Bad <b>params</b>”"),
        ("http_500", "http-error", "HTTP 500"),
        ("nonsense", "http-error", "HTTP 200, with no JSON-RPC"),
        ("silence", "no-reply", "No answer came in 0.5 seconds."),
    ],
)
def test_each_failure_is_shown_as_its_own_kind(tool, kind, words, client, scripted, monkeypatch):
    if tool == "silence":
        monkeypatch.setattr(runs, "REPLY_SECONDS", 0.5)

    page = soup(send_scenario(client, "call-tool", request=f"tools/call {tool}"))

    assert verdict(page) == kind
    assert words in page.select_one(".pg-verdict[data-tone=bad]").text
    assert "pg-failed" in page.select(".pg-rows > li")[-1]["class"]
    assert verdict(soup(send_scenario(client, "call-tool"))) == "core"


def test_keys_that_decided_the_outcome_are_marked(client):
    marks = [m.text for m in soup(send_scenario(client, "required-extension")).select("mark")]

    assert marks == [f'"{CAPABILITIES_KEY}": {{}}', '"code": -32021', '"requiredCapabilities"']


def test_tokens_are_shown_decoded(client):
    page = soup(send_scenario(client, "wrong-audience"))

    claims = [json.loads(token.text)["claims"] for token in page.select(".pg-token")]
    assert [claim["aud"] for claim in claims] == ["http://testserver/mcp/other"] * 2


def test_raw_mode_sends_exactly_what_was_typed(client, scripted):
    body = '{"a":1,  "a": 2}\n oops'
    changes = {"raw_headers": "x-ODD: a: b\r\n\r\nx-odd: c", "raw_body": body.replace("\n", "\r\n")}

    send_scenario(client, "not-json", **changes)

    [(headers, received, _)] = scripted.traffic
    assert received == body
    assert [pair for pair in headers if "odd" in pair[0].lower()] == [
        ("x-ODD", "a: b"),
        ("x-odd", "c"),
    ]
    assert "Content-Type" not in dict(headers)


@pytest.mark.parametrize(
    ("scenario", "field", "typed", "words"),
    [
        ("call-tool", "arguments", "{a: 1}", "Arguments: this is not JSON"),
        ("call-tool", "arguments", "[1]", "must be a JSON object"),
        ("call-tool", "arguments", "[" * 90_000, "nested too deeply"),
        ("call-tool", "arguments", '{"a": "\\ud800"}', "not JSON"),
        ("call-tool", "meta", "x" * 300_000, "longer than 100,000"),
        ("call-tool", "server_other", "tracing", "it has no prefix"),
        ("not-json", "raw_target", "/healthz", "must be the sandbox's"),
        ("not-json", "raw_headers", "A: b\nnonsense", "Headers, line 2"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_field_is_named_and_what_was_typed_is_kept(scenario, field, typed, words, client):
    page = soup(send_scenario(client, scenario, headers={}, **{field: typed}))

    assert words in page.select_one(".pg-error").text
    assert fields_of(page.select_one(".pg-form"))[field] == [typed]
    assert not page.select(".pg-run")


def test_header_that_http_cannot_carry_is_not_shown_as_sent(client):
    page = soup(send_scenario(client, "not-json", raw_headers="Name: 学生"))

    assert "HTTP cannot carry" in page.select_one(".pg-verdict").text
    assert not page.select(".pg-request")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('<>&"`é\n a'),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["_meta", "name", "method", "params", "uri", "<"]), inner)
    ),
    max_leaves=8,
)


@given(JSON)
def test_highlighted_json_reads_back_as_the_same_value(value):
    html = BeautifulSoup(f"<pre>{json_html(value, ['name'])}</pre>", "html.parser")

    assert json.loads(html.text) == value


@settings(suppress_health_check=list(HealthCheck))
@given(
    request=st.sampled_from([value for value in OFFERED if "listen" not in value]),
    field=st.sampled_from(["arguments", "meta", "capabilities", "raw_body"]),
    value=JSON,
    version=st.sampled_from(["2026-07-28", "both", "é"]),
)
def test_any_json_gets_a_verdict_or_a_message(client, request, field, value, version):
    form = {"request": request, "version": version, "raw_method": "POST", "raw_target": "/mcp"}

    page = soup(send(client, form, **{field: json.dumps(value)}))

    assert page.select(".pg-verdict, .notice.error")


@pytest.mark.parametrize("name", ["discover", "not-offered", "breaking-change", "expired-token"])
def test_every_control_is_on_the_page_once_wherever_it_is_folded(name, client):
    def controls(address):
        fields = soup(client.get(address)).select(".pg-fields [name]")
        return sorted(
            (f["name"], f.get("value", "") * (f.get("type") == "checkbox")) for f in fields
        )

    assert controls(f"/playground/?scenario={name}") == controls("/playground/")


def test_link_restores_the_set_up(client):
    changes = {"arguments": '{"name": "Zoë & co"}', "client_other": "a/b", "version": "both"}
    form = form_at(client, "/playground/?scenario=settings") | {k: [v] for k, v in changes.items()}

    restored = form_at(client, soup(send(client, form)).select_one(".pg-leave")["href"])

    del form["csrfmiddlewaretoken"], restored["csrfmiddlewaretoken"]
    assert restored == form


@pytest.mark.parametrize("query", ["setup=%7B", 'setup={"call":1}', "scenario=nope"])
def test_broken_link_says_so_on_a_working_page(client, query):
    response = client.get(f"/playground/?{query}")

    assert response.status_code == 400
    assert soup(response).select(".pg-error .notice")


def test_any_request_can_be_edited_and_sent_again(client):
    link = soup(send_scenario(client, "client-credentials")).select("[data-pg=edit]")[-1]["href"]

    assert verdict(soup(send(client, form_at(client, link)))) == "authorized"


def test_curl_command_gives_the_same_answer(client, live_server):
    client.defaults["HTTP_HOST"] = urlsplit(live_server.url).netloc
    arguments = json.dumps({"name": "O'Neil $HOME `id` 学"})
    page = soup(send_scenario(client, "settings", arguments=arguments))

    command = page.select(".pg-curl")[-1].text
    output = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout.decode()

    assert output.endswith(page.select(".pg-wire")[-1].text)
    result = json.loads(output.partition("\r\n\r\n")[2])["result"]
    assert result["content"][0]["text"] == "Bonjour, O'Neil $HOME `id` 学!"


@pytest.mark.parametrize("change", ["{Accept: null}", "{Content-Type: null}", "{Mcp-Name: ''}"])
def test_curl_command_keeps_the_mistake(change, client, live_server):
    client.defaults["HTTP_HOST"] = urlsplit(live_server.url).netloc
    link = link_to({"headers": yaml.safe_load(change)})
    page = soup(send(client, form_at(client, link)))

    command = page.select_one(".pg-curl").text + " --trace-ascii - -o /dev/null"
    trace = subprocess.run(["sh", "-c", command], capture_output=True, check=True, text=True).stdout

    names = r"(Accept|Content-Type|Mcp-Name):"
    sent = re.findall(names, trace.partition("=> Send data")[0])
    assert sorted(sent) == sorted(re.findall(names, page.select_one(".pg-head").text))


def test_request_line_is_shown_as_it_travelled(client):
    page = soup(send_scenario(client, "not-json", raw_target="/mcp?a=é#kept-back"))

    assert page.select_one(".pg-head b").text == "POST /mcp?a=%C3%A9"


def test_python_lines_on_the_workbench_connect(client, live_server, capsys):
    page = soup(client.get("/playground/", HTTP_HOST=urlsplit(live_server.url).netloc))
    [code] = [pre.text for pre in page.select(".pg-connect pre") if "asyncio" in pre.text]

    # A thread of its own, since the browser's driver keeps an event loop in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(exec, code, {}).result()

    assert capsys.readouterr().out == "5\n"


def test_stream_is_sent_message_by_message(client):
    page = soup(send_scenario(client, "progress", arguments='{"to": 2}'))

    *rows, last = resume(client, page)

    titles = [BeautifulSoup(update["rows"], "html.parser").b.text for update in rows]
    assert titles == ["tools/call count", *["notifications/progress"] * 2, "200 OK"]
    assert "<form" not in last["next"]


def test_streams_and_tasks_work_as_plain_forms(client):
    page = soup(send_scenario(client, "progress", headers={}, arguments='{"to": 1}'))
    assert len(page.select(".pg-event")) == 1

    page = soup(send_scenario(client, "task-cancel", headers={}))
    form = fields_of(page.select_one("form[data-next]")) | {"cancel": "on"}
    page = soup(client.post("/playground/resume/", form))
    assert "was then cancelled" in page.select_one(".pg-verdict").text
    assert fields_of(page.select_one(".pg-form"))["client"] == [TASKS]


@pytest.mark.parametrize("headers", [HTMX, {}])
def test_run_that_the_site_did_not_sign_cannot_be_resumed(client, headers):
    response = client.post("/playground/resume/", {"run": "forged"}, headers=headers)

    assert response.status_code == 410
    assert "start again" in response.text


def test_app_frame_has_only_the_policy_that_the_site_signed(client):
    address = soup(send_scenario(client, "apps")).select_one(".pg-app")["data-frame"]

    policy = client.get(address)["Content-Security-Policy"].split("; ")
    assert {"sandbox allow-scripts", "default-src 'none'", "connect-src 'none'"} <= set(policy)
    token = parse_qs(urlsplit(address).query)["policy"][0]
    assert client.get("/playground/app/", {"policy": token[:-2]}).status_code == 404


def test_app_s_policy_admits_declared_origins_and_nothing_smuggled():
    declared = {"connectDomains": ["https://api.example.org", "*", "https://a; script-src *"]}

    assert "; connect-src https://api.example.org; " in policy_for(declared)
