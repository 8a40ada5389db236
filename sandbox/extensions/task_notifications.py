"""`notifications/tasks` on a listen stream. The SDK's own handler drops `taskIds` in silence."""

from dataclasses import replace
from typing import Any

import anyio
from mcp import MCPError, Method
from mcp.server import MCPMessage, OutgoingMiddleware, SendNext
from mcp.server.context import HandlerResult, ServerRequestContext
from mcp.server.extension import HandleNext
from mcp.server.mcpserver import require_client_extension
from mcp.server.subscriptions import SUBSCRIPTION_ID_META_KEY
from mcp_types import INVALID_PARAMS, NotificationParams, SubscriptionsListenResult
from pydantic import ConfigDict

from sandbox.extensions import task_store
from sandbox.extensions.task_store import TASKS, Task
from sandbox.oauth.resource_server import principal_of


class TaskNotice(NotificationParams):
    model_config = ConfigDict(extra="allow")


NOTIFY = Method("notifications/tasks", TaskNotice)


async def listen(ctx: ServerRequestContext[Any, Any], call_next: HandleNext) -> HandlerResult:
    """Add the tasks to the SDK's stream. One that asks for nothing else ends when they have."""
    wanted = (ctx.params or {})["notifications"] if ctx.method == "subscriptions/listen" else {}
    if (ids := wanted.get("taskIds")) is None:
        return await call_next(ctx)
    require_client_extension(ctx, TASKS)
    if not isinstance(ids, list) or not all(isinstance(task_id, str) for task_id in ids):
        raise MCPError(INVALID_PARAMS, "notifications.taskIds must be a list of strings.")
    owner = principal_of(ctx.request)
    tasks = {task_id: task for task_id in ids if (task := task_store.find(task_id, owner))}
    meta = {SUBSCRIPTION_ID_META_KEY: ctx.request_id}

    async def follow(task: Task) -> None:
        async for state in task.states():
            await ctx.session.notify(NOTIFY, TaskNotice(_meta=meta, **state))

    async def follow_all(then_end: bool) -> None:
        async with anyio.create_task_group() as followers:
            for task in tasks.values():
                followers.start_soon(follow, task)
        if then_end:
            stream.cancel_scope.cancel()

    async def acknowledge(message: MCPMessage, send: SendNext) -> HandlerResult:
        if message.method != "notifications/subscriptions/acknowledged":
            return await send(message)
        params = dict(message.params or {})
        others = params["notifications"]
        params["notifications"] = {**others, "taskIds": list(tasks)}
        sent = await send(replace(message, params=params))
        stream.start_soon(follow_all, not others)
        return sent

    async with anyio.create_task_group() as stream:
        await OutgoingMiddleware(acknowledge)(ctx, call_next)
    return SubscriptionsListenResult(_meta=meta)
