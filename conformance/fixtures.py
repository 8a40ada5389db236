"""The real sandbox, with the tools, resources and prompts that the suite calls by name."""

import base64
import io
import warnings
import wave
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPDeprecationWarning, MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.prompts.base import UserMessage
from mcp_types import CallToolResult, InputRequiredResult
from PIL import Image
from pydantic import create_model

from sandbox.app import create_app
from sandbox.core import elicitation
from sandbox.core.tools import text_result
from sandbox.extensions import tasks
from sandbox.extensions.task_store import Task
from sandbox.process import main
from sandbox.servers import build_server

Outcome = CallToolResult | InputRequiredResult

png, wav = io.BytesIO(), io.BytesIO()
Image.new("RGB", (1, 1), "red").save(png, "PNG")
with wave.open(wav, "wb") as sound:
    sound.setparams((1, 1, 8000, 0, "NONE", ""))
    sound.writeframes(b"\x80" * 8)

TEXT = types.TextContent(text="This is a simple text response for testing.")
IMAGE = types.ImageContent(data=base64.b64encode(png.getvalue()).decode(), mime_type="image/png")
AUDIO = types.AudioContent(data=base64.b64encode(wav.getvalue()).decode(), mime_type="audio/wav")
ROOTS = types.ListRootsRequest()
SAMPLING = types.CreateMessageRequest(
    params=types.CreateMessageRequestParams(
        messages=[types.SamplingMessage(role="user", content=TEXT)], max_tokens=50
    )
)


def embedded(uri: str) -> types.EmbeddedResource:
    contents = types.TextResourceContents(uri=uri, mime_type="text/plain", text="Embedded text.")
    return types.EmbeddedResource(resource=contents)


def asking(field: str, kind: type = str) -> types.ElicitRequest:
    fields: dict[str, Any] = {field: (kind, ...)}
    return elicitation.question(f"Please give: {field}", create_model("Form", **fields))


CONTENT: dict[str, list[types.ContentBlock]] = {
    "test_simple_text": [TEXT],
    "test_image_content": [IMAGE],
    "test_audio_content": [AUDIO],
    "test_embedded_resource": [embedded("test://embedded-resource")],
    "test_multiple_content_types": [TEXT, IMAGE, embedded("test://mixed-content-resource")],
}

# The questions of each round of a multi round-trip tool.
ROUNDS: dict[str, list[types.InputRequests]] = {
    "test_streaming_elicitation": [{"user_name": asking("name")}],
    "test_input_required_result_elicitation": [{"user_name": asking("name")}],
    "test_input_required_result_sampling": [{"capital_question": SAMPLING}],
    "test_input_required_result_list_roots": [{"client_roots": ROOTS}],
    "test_input_required_result_request_state": [{"confirm": asking("ok", bool)}],
    "test_input_required_result_tampered_state": [{"confirm": asking("ok", bool)}],
    "test_input_required_result_multiple_inputs": [
        {"user_name": asking("name"), "greeting": SAMPLING, "client_roots": ROOTS}
    ],
    "test_input_required_result_multi_round": [
        {"step1": asking("name")},
        {"step2": asking("color")},
    ],
}


def ask_in_rounds(ctx: Context, rounds: list[types.InputRequests]) -> Outcome:
    step, answers = int(ctx.request_state or 0), ctx.input_responses or {}
    if rounds[step].keys() <= answers.keys():
        step += 1
    if step < len(rounds):
        return InputRequiredResult(input_requests=rounds[step], request_state=str(step))
    return text_result(f"{'state-ok' if ctx.request_state else 'no state'}: {answers}")


def add_table_tools(server: MCPServer) -> None:
    def add(name: str) -> None:
        @server.tool(name, description=f"The suite's {name}.")
        async def tool(ctx: Context) -> Outcome:
            if name in CONTENT:
                return CallToolResult(content=CONTENT[name])
            return ask_in_rounds(ctx, ROUNDS[name])

    for name in CONTENT | ROUNDS:
        add(name)


async def test_error_handling() -> CallToolResult:
    raise ToolError("This tool intentionally returns an error for testing")


async def test_tool_with_progress(ctx: Context) -> str:
    for progress in (0, 50, 100):
        await ctx.report_progress(progress, 100)
        await anyio.sleep(0.05)
    return "Done."


async def test_logging_tool(ctx: Context) -> str:
    await ctx.info("Only for a client that asked for logs.")
    return "Done."


async def test_missing_capability(ctx: Context) -> str:
    if not (ctx.client_capabilities and ctx.client_capabilities.sampling):
        needed: dict[str, Any] = {"requiredCapabilities": {"sampling": {}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, "Sampling is needed", needed)
    return "Done."


async def test_trigger_tool_change(ctx: Context) -> str:
    await ctx.notify_tools_changed()
    return "Done."


async def test_trigger_prompt_change(ctx: Context) -> str:
    await ctx.notify_prompts_changed()
    return "Done."


async def test_input_required_result_capabilities(ctx: Context) -> Outcome:
    can_sample = ctx.client_capabilities and ctx.client_capabilities.sampling
    return ask_in_rounds(ctx, [{"question": SAMPLING if can_sample else asking("name")}])


async def slow_compute(ctx: Context, seconds: float = 0, label: str = "") -> CallToolResult:
    async def job(task: Task | None) -> CallToolResult:
        await anyio.sleep(seconds)
        return text_result(f"Computed {label}.")

    return tasks.start(ctx, job, "Computing.") if tasks.is_active(ctx) else await job(None)


async def failing_job(ctx: Context) -> CallToolResult:
    return await tasks.run_import(ctx, outcome="tool_error")


async def protocol_error_job(ctx: Context) -> CallToolResult:
    return await tasks.run_import(ctx, outcome="protocol_error")


def task_asking(ctx: Context, questions: types.InputRequests) -> CallToolResult:
    async def job(task: Task) -> CallToolResult:
        return text_result(str(await task.ask(questions)))

    return tasks.start(ctx, job, "Starting.")


async def confirm_delete(ctx: Context, filename: str = "") -> CallToolResult:
    return task_asking(ctx, {"confirm": asking("confirm", bool)})


async def multi_input(ctx: Context) -> CallToolResult:
    return task_asking(ctx, {"name": asking("name"), "confirm": asking("confirm", bool)})


async def test_tool_with_task(ctx: Context) -> Outcome:
    outcome = ask_in_rounds(ctx, [{"user_name": asking("name")}])
    if isinstance(outcome, InputRequiredResult):
        return outcome

    async def job(task: Task) -> CallToolResult:
        return outcome

    return tasks.start(ctx, job, "Starting.")


TOOLS = (
    test_error_handling,
    test_tool_with_progress,
    test_logging_tool,
    test_missing_capability,
    test_trigger_tool_change,
    test_trigger_prompt_change,
    test_input_required_result_capabilities,
    slow_compute,
    failing_job,
    protocol_error_job,
    confirm_delete,
    multi_input,
    test_tool_with_task,
)


def add_resources(server: MCPServer) -> None:
    @server.resource("test://static-text", description="Text.", mime_type="text/plain")
    async def static_text() -> str:
        return "This is the content of the static text resource."

    @server.resource("test://static-binary", description="A pixel.", mime_type="image/png")
    async def static_binary() -> bytes:
        return png.getvalue()

    @server.resource("test://template/{id}/data", description="Data.", mime_type="application/json")
    async def template(id: str) -> dict[str, Any]:
        return {"id": id, "templateTest": True, "data": f"Data for ID: {id}"}


def add_prompts(server: MCPServer) -> None:
    prompt = server.prompt(description="One of the suite's prompts.")

    @prompt
    async def test_simple_prompt() -> str:
        return "This is a simple prompt for testing."

    @prompt
    async def test_prompt_with_arguments(arg1: str, arg2: str) -> str:
        return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"

    @prompt
    async def test_prompt_with_embedded_resource(resourceUri: str) -> list[UserMessage]:
        return [UserMessage(embedded(resourceUri)), UserMessage(TEXT)]

    @prompt
    async def test_prompt_with_image() -> list[UserMessage]:
        return [UserMessage(IMAGE), UserMessage(TEXT)]

    @prompt
    async def test_input_required_result_prompt(ctx: Context) -> str | InputRequiredResult:
        outcome = ask_in_rounds(ctx, [{"user_context": asking("context")}])
        return outcome if isinstance(outcome, InputRequiredResult) else str(ctx.input_responses)


def build_with_fixtures(identifiers: frozenset[str]) -> MCPServer:
    server = build_server(identifiers)
    for tool in TOOLS:
        server.add_tool(tool, description=f"The suite's {tool.__name__}.")
    add_table_tools(server)
    add_resources(server)
    add_prompts(server)
    return server


if __name__ == "__main__":
    # The suite still tests logging.
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    main(create_app(build_with_fixtures))
