import gzip
import re

import pytest

from runtime import fetch
from tests.harness.site import ROOT


def versions_in(text):
    pins = re.findall(r"^([\w-]+)(?:\[\w+\])?==([^\s;]+)", text, re.MULTILINE)
    return {name.lower(): version for name, version in pins}


def test_the_browser_has_the_sites_version_of_the_sdk_and_all_that_they_share():
    site = versions_in((ROOT / "requirements.txt").read_text())
    browser = versions_in((ROOT / "runtime/pins/mcp.txt").read_text())

    assert browser["mcp"] == site["mcp"]
    assert browser == browser | {name: site[name] for name in site.keys() & browser.keys()}


def test_a_pyodide_with_another_hash_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "pyodide-1.tgz").write_bytes(b"something else")
    monkeypatch.setattr(fetch, "_run", lambda *command: None)

    with pytest.raises(SystemExit, match="pinned hash"):
        fetch._fetch_pyodide(tmp_path)


@pytest.mark.usefixtures("_runtime", "db")
def test_a_server_exercise_downloads_at_most_12_mb_and_only_once(client):
    bundles = client.get("/playground/runtime/").json()["bundles"]
    sizes = []
    for name in "python", "stdlib", "mcp":
        address = f"/playground/runtime/{bundles[name]['name']}"
        response = client.get(address, headers={"Accept-Encoding": "gzip"})
        body = response.getvalue()
        sizes.append(len(body))
        assert "Cookie" not in response.get("Vary", "")  # or signing in would fetch it again
        assert "immutable" in response["Cache-Control"]
        assert len(gzip.decompress(body)) == bundles[name]["size"]

    assert sum(sizes) < 11_900_000
