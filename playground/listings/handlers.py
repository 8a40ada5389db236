"""The sandbox's own source for a request. It is read as text: the site never imports it."""

import ast
from functools import cache
from importlib import resources
from typing import NamedTuple
from urllib.parse import urlsplit

from playground.exchanges import Exchange
from playground.jsontext import dig_text

# Each handler is a file of the sandbox, and the names of what to show from it.
TOOLS = {
    "add": "core/tools.py add",
    "divide": "core/tools.py divide",
    "crash": "core/tools.py crash",
    "count": "core/tools.py count",
    "book_room": "core/tools.py Booking book_room",
    "get_weather": "core/tools.py get_weather",
    "bump_counter": "core/tools.py bump_counter",
    "greet": "extensions/locale.py Locale greet",
    "build_report": "extensions/tasks.py build_report is_active start",
    "run_import": "extensions/tasks.py run_import require_tasks start",
    "show_chart": "extensions/apps.py show_chart",
    "chart_data": "extensions/apps.py chart_data",
    "use_extension": "extensions/own.py use_extension",
    "whoami": "oauth/resource_server.py whoami",
}
PROMPTS = {"explain": "core/prompts.py explain", "review_code": "core/prompts.py review_code"}
RESOURCES = {  # by the start of the URI
    "demo://welcome": "core/resources.py welcome",
    "demo://clock": "core/resources.py clock",
    "demo://planets/": "core/resources.py planet",
    "demo://counters/": "core/resources.py counter",
    "ui://": "extensions/apps.py CHART charts",
    "skill://": "extensions/skills.py library tamper",
}
_BUILT_IN = "servers.py build_server"  # the SDK answers from what is registered there
METHODS = {
    "server/discover": _BUILT_IN,
    "tools/list": _BUILT_IN,
    "prompts/list": _BUILT_IN,
    "resources/list": "core/resources.py add_to",
    "resources/templates/list": "core/resources.py add_to",
    "resources/read": "core/resources.py add_to",
    "tools/call": "parameters.py RefuseUnknownNames",
    "prompts/get": "parameters.py RefuseUnknownNames",
    "completion/complete": "core/prompts.py SUGGESTIONS complete",
    "subscriptions/listen": "core/subscriptions.py bus end_in_time",
    "skills/list": "extensions/skills.py library",
    "skills/get": "extensions/skills.py library",
    "resources/directory/read": "extensions/skills.py library",
    "tasks/get": "extensions/tasks.py _get _find",
    "tasks/update": "extensions/tasks.py _update _find",
    "tasks/cancel": "extensions/tasks.py _cancel _find",
    "initialize": "sessions.py opener",
}
PATHS = {
    "/.well-known/oauth-protected-resource/mcp/protected": "oauth/resource_server.py metadata",
    "/.well-known/oauth-authorization-server/mcp/auth": "oauth/authorization_server.py metadata",
    "/.well-known/oauth-authorization-server/mcp/idp": "oauth/identity_provider.py metadata",
    "/mcp/auth/authorize": "oauth/authorization_server.py authorize",
    "/mcp/auth/token": "oauth/authorization_server.py token",
    "/mcp/auth/jwks": "oauth/tokens.py Issuer",
    "/mcp/auth/demo-client-key": "oauth/authorization_server.py demo_client_key",
    "/mcp/idp/.well-known/openid-configuration": "oauth/identity_provider.py metadata",
    "/mcp/idp/authorize": "oauth/identity_provider.py authorize",
    "/mcp/idp/callback": "oauth/identity_provider.py callback",
    "/mcp/idp/token": "oauth/identity_provider.py token _redeem_code",
    "/mcp/idp/jwks": "oauth/tokens.py Issuer",
}
GRANTS = {  # by the end of the grant's type
    "client_credentials": "extensions/client_credentials.py grant",
    "jwt-bearer": "extensions/enterprise.py grant",
    "token-exchange": "extensions/enterprise.py exchange",
}
FRONT_DOOR = "endpoint.py Endpoint"
TOKEN_CHECK = "oauth/resource_server.py authorize"


class Source(NamedTuple):
    path: str
    text: str


def sources_for(exchange: Exchange) -> list[Source]:
    """Return the handler that a request is meant for, and then any check of its token."""
    path = urlsplit(exchange.sent.target).path
    if path in PATHS:
        grant = dig_text(exchange.request, "grant_type")
        handlers = [PATHS[path], GRANTS.get(grant.rpartition(":")[2])]
    else:
        handlers = [_handler(exchange), TOKEN_CHECK if exchange.sent.is_protected else None]
    return [source_of(handler) for handler in handlers if handler]


def _handler(exchange: Exchange) -> str:
    named = {"tools/call": TOOLS, "prompts/get": PROMPTS}.get(exchange.method, {})
    if exchange.name in named:
        return named[exchange.name]
    if exchange.method == "resources/read":
        for start, handler in RESOURCES.items():
            if exchange.name.startswith(start):
                return handler
    return METHODS.get(exchange.method, FRONT_DOOR)


@cache
def source_of(handler: str) -> Source:
    path, *names = handler.split()
    text = resources.files("sandbox").joinpath(path).read_text(encoding="utf-8")
    lines, statements = text.splitlines(), ast.parse(text).body
    found = [statement for name in names for statement in statements if _subject(statement) == name]
    parts = []
    for statement in found:
        first = next(iter(getattr(statement, "decorator_list", [])), statement)
        parts.append("\n".join(lines[first.lineno - 1 : statement.end_lineno]))
    return Source(f"sandbox/{path}", "\n\n\n".join(parts))


def _subject(statement: ast.stmt) -> str:
    """Return the name that a statement defines, or calls a method of."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))):
            return name
    return ""
