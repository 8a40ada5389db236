"""`subscriptions/listen`: the bus that all the servers share, and a stream's life."""

from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.subscriptions import SUBSCRIPTION_ID_META_KEY, InMemorySubscriptionBus
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LISTEN_SECONDS = 60
PING_SECONDS = 2
PING = b": ping\r\n\r\n"

bus = InMemorySubscriptionBus()


async def end_in_time(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """End each stream with its result, because an open one holds one of the site's threads."""
    if ctx.method != "subscriptions/listen":
        return await call_next(ctx)
    with anyio.move_on_after(LISTEN_SECONDS):
        return await call_next(ctx)
    return {"resultType": "complete", "_meta": {SUBSCRIPTION_ID_META_KEY: ctx.request_id}}


def with_pings(app: ASGIApp) -> ASGIApp:
    """Ping a stream often: the site only learns that a listener has left by writing to it."""

    async def pinged(scope: Scope, receive: Receive, send: Send) -> None:
        async def ping() -> None:
            while True:
                await anyio.sleep(PING_SECONDS)
                await send({"type": "http.response.body", "body": PING, "more_body": True})

        async def watch(message: Message) -> None:
            if message["type"] == "http.response.start":
                pinger.start_soon(ping)
            await send(message)

        async with anyio.create_task_group() as pinger:
            await app(scope, receive, watch)
            pinger.cancel_scope.cancel()

    return pinged
