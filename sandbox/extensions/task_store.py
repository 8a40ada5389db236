"""A task's life, from its start to its end or expiry."""

import asyncio
import contextvars
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import INTERNAL_ERROR, CallToolResult, InputRequest, InputResponse
from pydantic import BaseModel, TypeAdapter

from sandbox.core.tools import text_result
from sandbox.fair_table import FairTable

TASKS = "io.modelcontextprotocol/tasks"
MAX_TASKS = 2000
TTL_SECONDS = 300
POLL_MS = 250

logger = logging.getLogger(__name__)

_RESPONSE: TypeAdapter[InputResponse] = TypeAdapter(InputResponse)

Job = Callable[["Task"], Awaitable[CallToolResult]]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _wire(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


class Task:
    """Runs a job in the background. `owner` is who may see it: None for anyone with its id."""

    def __init__(self, job: Job, owner: object, message: str) -> None:
        self.id = secrets.token_hex(16)
        self.owner = owner
        self._created = _now()
        self._changed = asyncio.Event()
        self._questions: dict[str, InputRequest] = {}
        self._answers: dict[str, InputResponse] = {}
        self._become("working", message)
        # A fresh context, or the task would keep its request alive.
        self._runner = asyncio.create_task(self._run(job), context=contextvars.Context())

    @property
    def finished(self) -> bool:
        return self.state["status"] in ("completed", "failed", "cancelled")

    async def states(self) -> AsyncIterator[dict[str, Any]]:
        """The state now, then each new one up to the last."""
        while True:
            changed, finished = self._changed, self.finished
            yield self.state
            if finished:
                return
            await changed.wait()

    def report(self, message: str) -> None:
        self._become("working", message)

    async def ask(self, questions: Mapping[str, InputRequest]) -> dict[str, InputResponse]:
        """Wait until the client has answered every question. Never reuse a key."""
        self._questions = dict(questions)
        self._show_questions()
        while self._questions:
            await self._changed.wait()
        answers, self._answers = self._answers, {}
        return answers

    def answer(self, responses: Mapping[str, Any]) -> None:
        """Take the answers to open questions: all of them or, if one is malformed, none."""
        if keys := self._questions.keys() & responses.keys():
            self._answers |= {key: _RESPONSE.validate_python(responses[key]) for key in keys}
            for key in keys:
                del self._questions[key]
            self._show_questions()

    def cancel(self, message: str) -> None:
        if not self.finished:
            self._runner.cancel()
            self._questions = {}
            self._become("cancelled", message)

    def _show_questions(self) -> None:
        if self._questions:
            requests = {key: _wire(request) for key, request in self._questions.items()}
            self._become("input_required", "Waiting for an answer.", inputRequests=requests)
        else:
            self._become("working", "Answer received.")

    async def _run(self, job: Job) -> None:
        try:
            result = await job(self)
        except ToolError as error:
            result = text_result(str(error), is_error=True)
        except Exception as error:
            if not isinstance(error, MCPError):
                logger.exception("A task's job crashed")
                error = MCPError(INTERNAL_ERROR, "Internal error")
            self._become("failed", error.message, error=_wire(error.error))
            return
        self._become("completed", "Finished.", result=_wire(result))

    def _become(self, status: str, message: str, **details: Any) -> None:
        self.state: dict[str, Any] = {
            "taskId": self.id,
            "status": status,
            "statusMessage": message,
            "createdAt": self._created,
            "lastUpdatedAt": _now(),
            "ttlMs": TTL_SECONDS * 1000,
            "pollIntervalMs": POLL_MS,
            **details,
        }
        self._changed.set()
        self._changed = asyncio.Event()


_tasks: FairTable[Task] = FairTable(MAX_TASKS, TTL_SECONDS)


def keep(task: Task, visitor: str) -> None:
    for dropped in _tasks.put(task.id, task, visitor):
        dropped.cancel("The task has expired.")


def find(task_id: str, owner: object) -> Task | None:
    task = _tasks.get(task_id)
    return task if task and task.owner == owner else None
