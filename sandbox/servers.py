"""One SDK server for each choice of extensions."""

import secrets
from collections.abc import Callable

import anyio
from anyio.abc import TaskGroup, TaskStatus
from mcp.server.caching import CacheableMethod, CacheHint
from mcp.server.extension import Extension
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.tools import Tool
from mcp.server.request_state import RequestStateSecurity
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from sandbox import parameters
from sandbox.core import prompts, resources, subscriptions, tools
from sandbox.extensions import apps, client_credentials, enterprise, locale, own, skills, tasks
from sandbox.oauth.resource_server import whoami
from sandbox.sessions import IDLE_SECONDS

EXTENSIONS: dict[str, Extension] = {
    extension.identifier: extension
    for extension in (
        tasks.Tasks(),
        apps.charts,
        skills.library,
        client_credentials.ClientCredentials(),
        enterprise.EnterpriseManagedAuthorization(),
        locale.Locale(),
    )
}

# Every server has these. Working out their schemas is slow, so it is done once.
TOOLS = [
    Tool.from_function(function)
    for function in (*tools.ALL, locale.greet, tasks.build_report, own.use_extension, whoami)
]
LISTINGS: tuple[CacheableMethod, ...] = (
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
)
STATE_SEAL = RequestStateSecurity(keys=[secrets.token_bytes(32)])


def build_server(identifiers: frozenset[str]) -> MCPServer:
    server = MCPServer(
        "parley-sandbox",
        version="1.0.0",
        tools=TOOLS,
        extensions=[EXTENSIONS[name] for name in EXTENSIONS if name in identifiers],
        cache_hints=dict.fromkeys(LISTINGS, CacheHint(ttl_ms=60_000, scope="public")),
        subscriptions=subscriptions.bus,
        request_state_security=STATE_SEAL,
        middleware=[
            subscriptions.end_in_time,
            resources.hint_cache,
            own.advertise,
            skills.tamper,
            tasks.hide_from_sessions,
            parameters.refuse_cursor,
        ],
        log_level=None,
    )
    if apps.charts.identifier not in identifiers:
        server.add_tool(apps.show_chart)
    resources.add_to(server)
    prompts.add_to(server)
    server.middleware.append(parameters.RefuseUnknownNames(server))
    return server


class Servers:
    """Starts each server on first use. Six extensions make 64 at most, so none is ever stopped."""

    task_group: TaskGroup

    def __init__(self, build: Callable[[frozenset[str]], MCPServer]) -> None:
        self._build = build
        self._running: dict[frozenset[str], StreamableHTTPSessionManager] = {}
        self._starting = anyio.Lock()

    async def having(self, identifiers: frozenset[str]) -> StreamableHTTPSessionManager:
        if identifiers not in self._running:
            async with self._starting:
                if identifiers not in self._running:
                    self._running[identifiers] = await self.task_group.start(self._run, identifiers)
        return self._running[identifiers]

    async def _run(
        self, identifiers: frozenset[str], task_status: TaskStatus[StreamableHTTPSessionManager]
    ) -> None:
        server = self._build(identifiers)
        # The SDK wants a fixed list of hosts, and only the site knows its own. The relay checks
        # Host, and the endpoint checks Origin against it.
        unlisted = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(transport_security=unlisted, session_idle_timeout=IDLE_SECONDS)
        async with server.session_manager.run():
            task_status.started(server.session_manager)
            await anyio.sleep_forever()
