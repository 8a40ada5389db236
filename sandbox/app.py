"""The sandbox's addresses. The site relays them under the same paths."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio
from mcp.server.mcpserver import MCPServer
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sandbox.core import resources
from sandbox.endpoint import Endpoint
from sandbox.oauth import authorization_server, identity_provider, resource_server
from sandbox.oauth.requests import OAuthError, error_response
from sandbox.servers import EXTENSIONS, Servers, build_server


def create_app(build: Callable[[frozenset[str]], MCPServer] = build_server) -> Starlette:
    servers = Servers(build)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with anyio.create_task_group() as servers.task_group:
            await servers.having(frozenset(EXTENSIONS))
            servers.task_group.start_soon(resources.run_clock)
            yield
            servers.task_group.cancel_scope.cancel()

    routes = [
        Route("/mcp", Endpoint(servers)),
        Route("/mcp/", Endpoint(servers)),
        Route(resource_server.PATH, Endpoint(servers, protected=True)),
        *resource_server.routes,
        *authorization_server.routes,
        *identity_provider.routes,
        Route("/healthz", health),
    ]
    app = Starlette(
        routes=routes, lifespan=lifespan, exception_handlers={OAuthError: error_response}
    )
    app.router.redirect_slashes = False
    return app


async def health(request: Request) -> Response:
    return PlainTextResponse("ok")
