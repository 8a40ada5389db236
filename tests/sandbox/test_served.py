"""The relay under the real web server, whose handling of bodies and streams is its own."""

import json
import re
import subprocess
from contextlib import ExitStack

import httpx2

from tests.harness.site import ROOT, wait_until
from tests.sandbox.wire import compose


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
