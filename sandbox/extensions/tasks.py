"""`io.modelcontextprotocol/tasks`: its methods, and two tools that use it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import anyio
from mcp import MCPError, Method
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.extension import (
    Extension,
    ExtensionMiddleware,
    MethodBinding,
    ToolBinding,
)
from mcp.server.mcpserver import Context, require_client_extension
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    CallToolResult,
    ContentBlock,
    RequestParams,
    Result,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sandbox.core import elicitation
from sandbox.core.tools import text_result
from sandbox.extensions import task_notifications, task_store
from sandbox.extensions.task_store import TASKS, Job, Task
from sandbox.negotiation import active_settings, is_stateless
from sandbox.oauth.resource_server import principal_of
from sandbox.visitors import address_of

Request = ServerRequestContext[Any, Any]


class TaskParams(RequestParams):
    task_id: str


class UpdateParams(TaskParams):
    # Not typed further, because an answer to no open question is ignored whatever its shape.
    input_responses: dict[str, Any]


class TaskResult(Result):
    model_config = ConfigDict(extra="allow")


class TaskHandle(CallToolResult):
    """What a tool returns in place of its result: the task's fields, and none of a result's."""

    model_config = ConfigDict(extra="allow")
    content: list[ContentBlock] = Field(default=[], exclude=True)
    is_error: bool = Field(default=False, exclude=True)


GET = Method("tasks/get", TaskParams, TaskResult, name_param="taskId")
UPDATE = Method("tasks/update", UpdateParams, Result, name_param="taskId")
CANCEL = Method("tasks/cancel", TaskParams, Result, name_param="taskId")


class Tasks(Extension):
    identifier = TASKS

    def tools(self) -> Sequence[ToolBinding]:
        return [ToolBinding(run_import)]

    def methods(self) -> Sequence[MethodBinding]:
        versions = frozenset(MODERN_PROTOCOL_VERSIONS)
        return [
            GET.server_binding(_get, protocol_versions=versions),
            UPDATE.server_binding(_update, protocol_versions=versions),
            CANCEL.server_binding(_cancel, protocol_versions=versions),
        ]

    def middleware_layers(self) -> Sequence[ExtensionMiddleware]:
        return [task_notifications.listen]


async def hide_from_sessions(ctx: Request, call_next: CallNext) -> HandlerResult:
    """The extension needs 2026-07-28, but the SDK would offer it in answer to `initialize`."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        result["capabilities"].get("extensions", {}).pop(TASKS, None)
    return result


def is_active(ctx: Context) -> bool:
    return is_stateless(ctx) and active_settings(ctx, TASKS) is not None


def require_tasks(ctx: Context) -> None:
    # The version first: -32021 would send an older client to declare what cannot help it.
    if not is_stateless(ctx):
        raise ToolError("The Tasks extension needs protocol version 2026-07-28.")
    require_client_extension(ctx.request_context, TASKS)


def start(ctx: Context, job: Job, message: str) -> TaskHandle:
    """Store and start a task, or refuse a client that could not follow it."""
    require_tasks(ctx)
    request = ctx.request_context.request
    task = Task(job, principal_of(request), message)
    task_store.keep(task, address_of(request))
    return TaskHandle(result_type="task", **task.state)


def _find(ctx: Request, params: TaskParams) -> Task:
    require_client_extension(ctx, TASKS)
    task = task_store.find(params.task_id, principal_of(ctx.request))
    if task is None:
        raise MCPError(INVALID_PARAMS, "Unknown task: it never existed, or it has expired.")
    return task


async def _get(ctx: Request, params: TaskParams) -> TaskResult:
    return TaskResult(**_find(ctx, params).state)


async def _update(ctx: Request, params: UpdateParams) -> Result:
    try:
        _find(ctx, params).answer(params.input_responses)
    except ValidationError:
        raise MCPError(INVALID_PARAMS, "An input response is malformed. None was taken.") from None
    return Result()


async def _cancel(ctx: Request, params: TaskParams) -> Result:
    _find(ctx, params).cancel("Cancelled by the client.")
    return Result()


async def build_report(ctx: Context) -> CallToolResult:
    """Build a made-up report: as a task if both sides have Tasks, and otherwise at once."""
    report = text_result("Report ready: 1,240 books lent, 1,198 returned.")

    async def job(task: Task) -> CallToolResult:
        await anyio.sleep(0.5)
        task.report("Writing the summary.")
        await anyio.sleep(0.5)
        return report

    return start(ctx, job, "Counting the loans.") if is_active(ctx) else report


class Confirmation(BaseModel):
    overwrite: bool = Field(title="Overwrite the existing rows")


async def run_import(
    ctx: Context,
    seconds: Annotated[float, Field(ge=0, le=60)] = 1,
    outcome: Literal["success", "tool_error", "protocol_error"] = "success",
    confirm: bool = False,
) -> CallToolResult:
    """Import made-up rows. Only runs as a task. With confirm, it stops to ask a question."""
    require_tasks(ctx)
    if confirm:
        elicitation.require_forms(ctx)

    async def job(task: Task) -> CallToolResult:
        rows = 120
        await anyio.sleep(seconds / 2)
        if confirm:
            question = elicitation.question("20 of the 120 rows exist already.", Confirmation)
            answers = await task.ask({"confirm": question})
            answer = elicitation.filled_in(answers.pop("confirm"), Confirmation)
            if answer is None:
                return text_result("Nothing was imported.")
            rows = 120 if answer.overwrite else 100
        task.report("Writing the rows.")
        await anyio.sleep(seconds / 2)
        if outcome == "tool_error":
            raise ToolError("Row 17 has no title.")
        if outcome == "protocol_error":
            raise MCPError(INTERNAL_ERROR, "The import worker stopped.")
        return text_result(f"Imported {rows} rows.")

    return start(ctx, job, "Reading the rows.")
