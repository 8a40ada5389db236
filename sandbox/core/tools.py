"""Tools that need no extension. Each shows one thing that a call can do."""

from typing import Annotated

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import INTERNAL_ERROR, CallToolResult, InputRequiredResult, TextContent
from pydantic import BaseModel, Field, WithJsonSchema

from sandbox.core import elicitation, resources
from sandbox.negotiation import is_stateless
from sandbox.visitors import address_of

# A plain `float` would answer 2 + 3 with 5.0.
Number = Annotated[int | float, WithJsonSchema({"type": "number"})]
Operand = Annotated[Number, Field(ge=-1e100, le=1e100)]
Name = Annotated[str, Field(max_length=100)]


def text_result(text: str, *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=is_error)


async def add(a: Operand = 2, b: Operand = 3) -> Number:
    """Add two numbers."""
    return a + b


async def divide(a: Operand = 1, b: Operand = 0) -> float:
    """Divide a by b. Dividing by zero shows a tool error."""
    if abs(b) < 1e-100:
        raise ToolError("Cannot divide by zero.")
    return a / b


async def crash() -> CallToolResult:
    """Fail with a JSON-RPC internal error."""
    raise MCPError(INTERNAL_ERROR, "This tool always fails, to show an internal error.")


async def count(ctx: Context, to: Annotated[int, Field(ge=1, le=10)] = 3) -> CallToolResult:
    """Count slowly, reporting progress if the request has a progress token."""
    # With nobody to report to, waiting would only hold a connection open.
    if (ctx.request_context.meta or {}).get("progress_token") is not None:
        for step in range(1, to + 1):
            await ctx.report_progress(step, to, f"Step {step} of {to}")
            await anyio.sleep(0.2)
    return text_result(f"Counted to {to}.")


class Booking(BaseModel):
    name: str = Field(title="Your name", min_length=1, max_length=100)
    people: int = Field(2, title="People", ge=1, le=12)
    projector: bool = Field(False, title="Projector")


async def book_room(ctx: Context, room: Name = "Library") -> CallToolResult | InputRequiredResult:
    """Book an imaginary room, after asking the user for the details."""
    if not is_stateless(ctx):
        raise ToolError("Multi round-trip requests need protocol version 2026-07-28.")
    elicitation.require_forms(ctx)
    response = (ctx.input_responses or {}).get("booking")
    if response is None or ctx.request_state != "asked":
        question = elicitation.question(f"Who is booking the room “{room}”?", Booking)
        return InputRequiredResult(input_requests={"booking": question}, request_state="asked")
    booking = elicitation.filled_in(response, Booking)
    if booking is None:
        return text_result(f"{room} was not booked.")
    extras = ", with a projector" if booking.projector else ""
    return text_result(f"{room} is booked for {booking.name}, party of {booking.people}{extras}.")


async def get_weather(
    region: Annotated[Name, Field(json_schema_extra={"x-mcp-header": "Region"})] = "eu",
) -> CallToolResult:
    """Give a made-up forecast. The region is repeated in the Mcp-Param-Region header."""
    return text_result(f"Made-up forecast for {region}: sunny, 21 °C.")


async def bump_counter(
    ctx: Context, name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] = "demo"
) -> int:
    """Add one to the resource demo://counters/{name}, and tell whoever listens to it."""
    value = (resources.counters.get(name) or 0) + 1
    resources.counters.put(name, value, address_of(ctx.request_context.request))
    await ctx.notify_resource_updated(f"demo://counters/{name}")
    return value


ALL = (add, divide, crash, count, book_room, get_weather, bump_counter)
