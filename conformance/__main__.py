"""Run every outside check through a real site's `/mcp`. Exits non-zero if any falls short."""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance import node
from tests.harness.site import Site, free_port
from tests.sandbox.fixtures import running_sandbox

BIN = node.HERE / "node_modules" / ".bin"
EXPECTED = tomllib.loads((node.HERE / "expected.toml").read_text())

# These two pass even on a server that lacks their tools, so what they got is checked as well.
MUST_HAVE_SEEN = {"tools-call-simple-text": "simple text", "tools-call-error": "intentionally"}

INSPECTOR = {
    "--method tools/call --tool-name greet --tool-arg name=Ada": "Hello, Ada!",
    "--advertise-apps --method tools/call --tool-name show_chart --app-info": '"hasApp":true',
    "--method skills/list --verify": '"outcome":"verified"',
}


def run_suite(url: str, results: Path) -> Iterator[str]:
    """Print each group's score, and yield each fault."""
    suite = (BIN / "conformance", "server", "--url", url, "--output-dir", results)
    if node.run(*suite, "--requirements", "2026-07-28", check=False).returncode:
        yield "The suite reports that 2026-07-28's requirements are not met."
    for scenario in EXPECTED["Skills"]:
        node.run(*suite, "--scenario", scenario, check=False)
    checks = {
        re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", file.parent.name): json.loads(file.read_text())
        for file in results.glob("*/checks.json")
    }
    for group, scenarios in EXPECTED.items():
        faults = [
            f"{name}: {fault}"
            for name, count in scenarios.items()
            if (fault := find_fault(checks.get(name, []), count, MUST_HAVE_SEEN.get(name, "")))
        ]
        print(f"{group}: {len(scenarios) - len(faults)} of {len(scenarios)} scenarios")
        yield from faults


def find_fault(checks: list[dict[str, Any]], count: int, must_have_seen: str) -> str | None:
    for check in checks:
        if check["status"] not in ("SUCCESS", "INFO"):
            return f"{check['status']} in {check['id']}. {check.get('errorMessage', '')}"
    if (passed := sum(check["status"] == "SUCCESS" for check in checks)) != count:
        return f"{passed} checks passed, not {count}"
    return None if must_have_seen in json.dumps(checks) else f"never saw {must_have_seen!r}"


def run_clients(url: str) -> Iterator[str]:
    node.run("node", "client.js", url)
    print("TypeScript client: tasks and calls in both protocol versions")
    inspector = (BIN / "mcp-inspector", "--cli", "--server-url", url, "--transport", "http")
    faults = []
    for options, expected in INSPECTOR.items():
        output = node.run(*inspector, "--protocol-era", "modern", *options.split()).stdout
        if expected not in output:
            faults.append(f"Inspector {options}: no {expected} in {output}")
    print(f"Inspector: {len(INSPECTOR) - len(faults)} of {len(INSPECTOR)} commands")
    yield from faults


def run_listings() -> Iterator[str]:
    """Run the tests of the playground's TypeScript, which are kept here because they need Node."""
    command = [sys.executable, "-m", "pytest", "--quiet", node.HERE / "test_listings.py"]
    if subprocess.run(command, cwd=node.HERE.parent, check=False).returncode:
        yield "The TypeScript that the playground shows does not send its request."


def main() -> None:
    node.install()
    with tempfile.TemporaryDirectory() as folder:
        data, port = Path(folder, "data"), free_port()
        with (
            running_sandbox("-m", "conformance.fixtures", port=port),
            Site(data, PARLEY_SANDBOX_URL=f"http://127.0.0.1:{port}") as site,
        ):
            faults = list(run_suite(f"{site.url}/mcp", Path(folder, "results")))
        # The clients meet the product as it ships, with no fixtures.
        with Site(data) as site:
            faults += run_clients(f"{site.url}/mcp")
    faults += run_listings()
    sys.exit("\n".join(faults) or None)


main()
