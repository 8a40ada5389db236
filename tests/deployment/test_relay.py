"""The relay under the real web server, whose handling of bodies and streams is its own."""

import json
import re
import subprocess
from contextlib import ExitStack

import httpx2

from playground.client import conversation
from playground.client.runs import Run
from playground.connection import Caller
from playground.listings import curl
from playground.setups.setup import Setup
from tests.harness.site import ROOT, free_port, wait_until
from tests.playground.test_repeating import SETUPS
from tests.sandbox.fixtures import running_sandbox
from tests.sandbox.wire import compose, events


def test_the_manuals_commands_and_a_chunked_body_work(site):
    manual = (ROOT / "docs/sandbox.md").read_text().replace("http://127.0.0.1:8000", site.url)
    added, token = (
        json.loads(subprocess.check_output(["sh", "-c", command.replace("curl", "curl -s")]))
        for command in re.findall(r"```sh\n(curl.*?)```", manual, re.DOTALL)
    )
    assert added["result"]["structuredContent"] == {"result": 5}

    headers, body = compose("tools/call", {"name": "whoami"})
    headers["Authorization"] = f"Bearer {token['access_token']}"
    text = json.dumps(body).encode()
    with httpx2.Client(base_url=site.url, headers=headers, trust_env=False) as client:
        answer = client.post("/mcp/protected", content=iter([text[:20], text[20:]]))
        assert answer.json()["result"]["structuredContent"]["subject"] == "demo-client"
        assert client.post("/mcp/", json=body).status_code == 200
        assert client.post("/mcp", content=iter([b" " * 40_000] * 2)).status_code == 413


def test_pages_answer_with_every_stream_open_and_a_dropped_stream_frees_its_place(new_site):
    site = new_site()
    site.start("serve", "--port", site.port, "--workers", 1)
    headers, body = compose("subscriptions/listen", {"notifications": {}})
    with httpx2.Client(base_url=site.url, timeout=30, trust_env=False) as client:

        def opens(streams):
            stream = client.stream("POST", "/mcp", headers=headers, json=body)
            return streams.enter_context(stream).status_code == 200

        with ExitStack() as streams:
            assert [opens(streams) for _ in range(41)] == [True] * 40 + [False]
            assert client.get("/courses/mcp/extension-negotiation/").status_code == 200

        def opens_again():
            with ExitStack() as streams:
                return opens(streams)

        assert wait_until(opens_again, 20)


def typed(*changes, uri="demo://welcome"):
    """A raw request in which these header lines replace those that they resemble."""
    headers, body = compose("resources/read", {"uri": uri})
    replaced = {line.partition(":")[0].replace("_", "-") for line in changes}
    lines = [f"{name}: {value}" for name, value in headers.items() if name not in replaced]
    text = "\n".join([*lines, *changes])
    return {"raw": {"method": "POST", "target": "/mcp", "headers": text, "body": json.dumps(body)}}


ODD = [
    typed(uri="demo://planets/é"),
    typed("Mcp-Name: =?base64?é%s\\n'?="),
    typed("Mcp_Name: demo://welcome"),
    typed("Mcp-Name: demo://welcome", "Mcp_Name: other"),
    typed("Mcp-Name: demo://welcome", "Mcp-Name: demo://welcome"),
    typed("Mcp-Name: demo://welcome", "mcp-name: other"),
    typed("Accept: application/json", "Accept: text/event-stream"),
    typed("Content-Type: application/json", "Content-Type: text/plain"),
    typed("Content-Type: text/plain", "Content-Type: application/json"),
    typed("MCP-Protocol-Version: 2026-07-28", "MCP-Protocol-Version: 2026-07-28"),
    typed("MCP-Protocol-Version: é"),
    typed("Mcp-Name:"),
]


def answer_to(command):
    output = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    messages = list(events([body])) or [json.loads(body) if body.startswith(b"{") else None]
    return int(head.split()[1]), messages[-1]


def test_curl_line_gets_the_page_s_answer_through_the_real_web_server(new_site, settings):
    port = free_port()
    settings.SANDBOX_URL = f"http://127.0.0.1:{port}"
    with running_sandbox(port=port):
        site = new_site(PARLEY_SANDBOX_URL=settings.SANDBOX_URL).start()
        differences = []
        for keys in [*ODD, *SETUPS]:
            run = Run(Caller(site.url, "127.0.0.1"), Setup.from_keys(keys))
            conversation.start(run)
            for exchange in run.exchanges:
                answer = answer_to(curl.command_for(exchange, run.setup, site.url))
                is_fresh = exchange.sent.party != "Server"
                if not is_fresh and answer != (exchange.status, exchange.response):
                    differences.append((exchange.sent, exchange.status, exchange.response, answer))

    assert differences == []
