"""The TypeScript that the playground shows, run with the packages in this folder."""

import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from conformance import node
from tests.playground.listings import CASES, check_listings
from tests.playground.web import soup

pytestmark = pytest.mark.usefixtures("sandbox", "db")


def execute(code):
    # In this folder, so that Node finds the packages.
    with tempfile.TemporaryDirectory(dir=node.HERE) as folder:
        program = Path(folder, "send.mts")
        program.write_text(code, encoding="utf-8")
        done = node.run("node", program, check=False)
    assert done.returncode == 0, f"{done.stderr}\n{code}"
    return done.stdout


@pytest.mark.parametrize(("source", "uses_sdk"), [(source, sdk) for source, _, sdk in CASES])
def test_typescript_sends_the_same_request(source, uses_sdk, client, live_server, relayed):
    used = check_listings(source, "TypeScript", execute, client, live_server.url, relayed)

    assert used == uses_sdk


def test_typescript_on_the_workbench_connects(client, live_server):
    page = soup(client.get("/playground/", HTTP_HOST=urlsplit(live_server.url).netloc))
    [code] = [pre.text for pre in page.select(".pg-connect pre") if "callTool" in pre.text]

    assert "result: 5" in execute(code)
