"""Flood `/mcp` on a site of its own, and check that lessons answer and memory stays flat.

python -m benchmarks.flood [--seconds 10] [--calls 100000]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from itertools import count
from pathlib import Path

from tests.harness.site import Site, free_port
from tests.sandbox.fixtures import running_sandbox
from tests.sandbox.wire import PLAIN, TASKS, compose

LESSON = "/courses/mcp/extension-negotiation/"
FLOODERS = 32
ALLOWED_GROWTH_MB = 5

Request = tuple[str, dict[str, str], dict[str, object]]


def connect(port: int, source: str = "127.0.0.1") -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port, timeout=30, source_address=(source, 0))


def post(connection: HTTPConnection, request: Request) -> HTTPResponse:
    path, headers, body = request
    connection.request("POST", path, json.dumps(body).encode(), headers)
    return connection.getresponse()


def varied_request(n: int) -> Request:
    """Mostly plain calls, and each kind that leaves something behind in the sandbox."""

    def call(tool: str, path: str = "/mcp", **arguments: object) -> Request:
        params = {"name": tool, "arguments": arguments}
        options = {"declare": {TASKS: {}}, "capabilities": {"elicitation": {}}}
        return path, *compose("tools/call", params, **options)

    match n % 10:
        case 0:
            return call("run_import", seconds=0, confirm=True)
        case 1:
            return call("bump_counter", name=f"c{n}")
        case 2:
            return call("use_extension", f"/mcp?own=com.acme/x{n}&extensions=com.acme/y{n}")
        case 3:
            hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
            hello["clientInfo"] = {"name": "flood", "version": "1"}
            return (
                "/mcp",
                PLAIN,
                {"jsonrpc": "2.0", "id": n, "method": "initialize", "params": hello},
            )
        case 4:
            return call(f"unknown_{n}")
        case _:
            return call("add", a=n)


def open_every_stream(port: int, stack: ExitStack) -> int:
    """Listen until even a new address is refused. Other systems have only one loopback address."""
    request = "/mcp", *compose("subscriptions/listen", {"notifications": {}})
    opened = 0
    for source in ["127.0.0.2", "127.0.0.3"] if sys.platform == "linux" else ["127.0.0.1"]:
        refusals = 0
        while refusals < 20:  # each worker has its own allowance
            connection = stack.enter_context(closing(connect(port, source)))
            if post(connection, request).status == 200:
                opened += 1
            else:
                refusals += 1
                connection.close()
    return opened


def flood(port: int, until: float) -> Counter[int]:
    statuses: Counter[int] = Counter()
    with closing(connect(port)) as connection:
        for n in count():
            if time.monotonic() > until:
                break
            with post(connection, varied_request(n)) as response:
                response.read()
                statuses[response.status] += 1
    return statuses


def read_lessons(port: int, until: float) -> tuple[Counter[int], float]:
    statuses: Counter[int] = Counter()
    times = []
    with closing(connect(port)) as connection:
        while (start := time.monotonic()) < until:
            connection.request("GET", LESSON)
            with connection.getresponse() as response:
                response.read()
            statuses[response.status] += 1
            times.append(time.monotonic() - start)
    return statuses, statistics.median(times) * 1000


def lessons_survive(seconds: int) -> bool:
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder, "data")) as site,
        ExitStack() as streams,
        ThreadPoolExecutor(FLOODERS) as pool,
    ):
        _, quiet = read_lessons(site.port, time.monotonic() + 2)
        opened = open_every_stream(site.port, streams)
        until = time.monotonic() + seconds
        floods = [pool.submit(flood, site.port, until) for _ in range(FLOODERS)]
        pages, busy = read_lessons(site.port, until)
        calls: Counter[int] = sum((future.result() for future in floods), Counter())
    print(f"{opened} streams open, {FLOODERS} connections flooding. By status: {dict(calls)}")
    print(f"Lessons by status: {dict(pages)}. Median {busy:.0f} ms, and {quiet:.0f} ms when quiet.")
    return set(pages) == {200} and set(calls) <= {200, 429}


def memory_is_flat(calls: int) -> bool:
    """Straight to the sandbox, because the relay's rate limit would make this take minutes more."""
    port, sizes = free_port(), []
    with running_sandbox(port=port) as (process, _), closing(connect(port)) as connection:
        for n in range(1, calls + 1):
            with post(connection, varied_request(n)) as response:
                response.read()
                if response.status != 200:
                    sys.exit(f"Call {n} got HTTP {response.status}.")
            if n % (calls // 10) == 0:
                kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])
                sizes.append(int(kilobytes) / 1024)
    print(f"Sandbox MB after each tenth of {calls:,} calls:", *(f"{size:.0f}" for size in sizes))
    # Its tables of tasks and sessions take the first 20,000 calls to fill.
    return max(sizes[3:]) - sizes[2] < ALLOWED_GROWTH_MB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=10, choices=range(1, 46), metavar="1..45")
    parser.add_argument("--calls", type=int, default=100_000)
    options = parser.parse_args()
    passed = [lessons_survive(options.seconds), memory_is_flat(options.calls)]
    sys.exit(None if all(passed) else "The flood did harm: see the figures above.")
