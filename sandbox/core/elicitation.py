"""Elicitation forms, asked through a multi round-trip request or a task."""

from typing import TypeVar

from mcp import MCPError
from mcp.server.elicitation import render_elicitation_schema
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import (
    MISSING_REQUIRED_CLIENT_CAPABILITY,
    ClientCapabilities,
    ElicitationCapability,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    FormElicitationCapability,
    InputResponse,
)
from pydantic import BaseModel, ValidationError

Form = TypeVar("Form", bound=BaseModel)


def require_forms(ctx: Context) -> None:
    needed = ClientCapabilities(elicitation=ElicitationCapability(form=FormElicitationCapability()))
    if not ctx.session.check_client_capability(needed):
        raise MCPError(
            MISSING_REQUIRED_CLIENT_CAPABILITY,
            "Client did not declare the elicitation capability",
            {"requiredCapabilities": needed.model_dump(by_alias=True, exclude_none=True)},
        )


def question(message: str, form: type[BaseModel]) -> ElicitRequest:
    schema = render_elicitation_schema(form)
    return ElicitRequest(params=ElicitRequestFormParams(message=message, requested_schema=schema))


def filled_in(response: InputResponse, form: type[Form]) -> Form | None:
    """The user's answers, or None if they declined or cancelled."""
    if not isinstance(response, ElicitResult):
        raise ToolError("The answer is not an elicitation result.")
    if response.action != "accept":
        return None
    try:
        return form.model_validate(response.content or {})
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise ToolError(f"The answer does not fit the form. {faults}") from None
