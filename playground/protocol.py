"""MCP's names and rules, as far as the client needs them."""

import base64
import re
from typing import Any

from playground.jsontext import dig_text

VERSION = "2026-07-28"
OLD_VERSION = "2025-11-25"

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
CLIENT_INFO_KEY = "io.modelcontextprotocol/clientInfo"

TASKS = "io.modelcontextprotocol/tasks"
APPS = "io.modelcontextprotocol/ui"
SKILLS = "io.modelcontextprotocol/skills"
CLIENT_CREDENTIALS = "io.modelcontextprotocol/oauth-client-credentials"
ENTERPRISE = "io.modelcontextprotocol/enterprise-managed-authorization"
APP_TYPE = "text/html;profile=mcp-app"

LISTEN = "subscriptions/listen"

# The parameter that the Mcp-Name header repeats.
NAME_PARAMS = {
    "tools/call": "name",
    "prompts/get": "name",
    "resources/read": "uri",
    "tasks/get": "taskId",
    "tasks/update": "taskId",
    "tasks/cancel": "taskId",
}

_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_PREFIX = re.compile(rf"{_LABEL}(?:\.{_LABEL})*")
_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?")
_TRACEPARENT = re.compile(
    r"(?P<version>00)-(?P<id>(?!0{32})[0-9a-f]{32})"
    r"-(?P<span>(?!0{16})[0-9a-f]{16})-(?P<flags>[0-9a-f]{2})"
)


def identifier_fault(identifier: str) -> str:
    """Say what is wrong with an extension identifier, or nothing if it is well formed."""
    prefix, slash, name = identifier.partition("/")
    if not slash or not prefix:
        return "it has no prefix, such as `com.example/`"
    if not _PREFIX.fullmatch(prefix):
        return "each label of its prefix must start with a letter and end with a letter or digit"
    if not _NAME.fullmatch(name):
        return "its name must be letters and digits, with only `-`, `_` or `.` between them"
    return ""


def name_in(message: Any) -> str:
    """Return the tool, prompt, resource or task that a request is about."""
    return dig_text(message, "params", NAME_PARAMS.get(dig_text(message, "method"), ""))


def trace_in(message: Any) -> dict[str, str] | None:
    """Return the parts of a request's `traceparent`, if it is valid W3C trace context."""
    match = _TRACEPARENT.fullmatch(dig_text(message, "params", "_meta", "traceparent"))
    return match.groupdict() if match else None


def header_value(text: str) -> str:
    """Wrap in Base64 what an HTTP header cannot carry as it is."""
    plain = text.isascii() and text.isprintable() and text == text.strip()
    if plain and not (text.startswith("=?base64?") and text.endswith("?=")):
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="
