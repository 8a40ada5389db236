"""Resources: two that never change and may be cached, and two that do change."""

from datetime import UTC, datetime
from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.server.subscriptions import ResourceUpdated

from sandbox.core.subscriptions import bus
from sandbox.fair_table import FairTable

CLOCK = "demo://clock"
PLANET = "demo://planets/{name}"
UNCHANGING = ("demo://welcome", "demo://planets/")
RADIUS_KM = {
    "mercury": 2440,
    "venus": 6052,
    "earth": 6371,
    "mars": 3390,
    "jupiter": 69911,
    "saturn": 58232,
    "uranus": 25362,
    "neptune": 24622,
}

counters: FairTable[int] = FairTable(capacity=1000, seconds=600)


async def welcome() -> str:
    """A note on what this server is for."""
    return "# Welcome\n\nThis server is for practice. Nothing you do here can break anything.\n"


async def clock() -> str:
    """The time in UTC. Listen to it to get an event each second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


async def planet(name: str) -> dict[str, Any]:
    """A planet's place from the Sun and its mean radius."""
    if name not in RADIUS_KM:
        raise ResourceNotFoundError(f"Unknown planet: {name}")
    return {"name": name, "position": list(RADIUS_KM).index(name) + 1, "radiusKm": RADIUS_KM[name]}


async def counter(name: str) -> str:
    """How often bump_counter has been called with this name."""
    return str(counters.get(name) or 0)


def add_to(server: MCPServer) -> None:
    server.resource("demo://welcome", mime_type="text/markdown")(welcome)
    server.resource(CLOCK, mime_type="text/plain")(clock)
    server.resource(PLANET, mime_type="application/json")(planet)
    server.resource("demo://counters/{name}", mime_type="text/plain")(counter)


async def run_clock() -> None:
    while True:
        await anyio.sleep(1)
        await bus.publish(ResourceUpdated(CLOCK))


async def hint_cache(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Let anyone keep what never changes. The SDK's own hints are per method, not per resource."""
    result = await call_next(ctx)
    if ctx.method == "resources/read" and isinstance(result, dict) and "ttlMs" in result:
        uri = (ctx.params or {})["uri"]
        if uri.startswith(UNCHANGING):
            result.update(ttlMs=3_600_000, cacheScope="public")
    return result
