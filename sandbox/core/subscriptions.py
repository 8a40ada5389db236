"""`subscriptions/listen`: the bus that all the servers share, and a stream's life."""

from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.subscriptions import SUBSCRIPTION_ID_META_KEY, InMemorySubscriptionBus

LISTEN_SECONDS = 60

bus = InMemorySubscriptionBus()


async def end_in_time(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """End each stream with its result, because an open one holds one of the site's threads."""
    if ctx.method != "subscriptions/listen":
        return await call_next(ctx)
    with anyio.move_on_after(LISTEN_SECONDS):
        return await call_next(ctx)
    return {"resultType": "complete", "_meta": {SUBSCRIPTION_ID_META_KEY: ctx.request_id}}
