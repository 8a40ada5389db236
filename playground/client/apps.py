"""Hosting an MCP App: fetching it, its frame's policy, and taking its requests to the server."""

import re
from typing import Any

from django.core import signing

from playground.client.runs import Next, Run
from playground.exchanges import Exchange
from playground.jsontext import children, dig, dig_object, dig_text
from playground.protocol import APP_TYPE
from playground.verdicts.answers import verdict_of

SALT = "playground.app_frame"  # the policy travels in the frame's address, signed
_ORIGIN = re.compile(r"(https|wss)://(\*\.)?[a-z0-9.-]+(:\d+)?")


def load(run: Run, call: Exchange, tool: Any, tools: list[Any]) -> None:
    """Fetch the app that a tool names, and wait for its requests."""
    reading = run.call("resources/read", {"uri": dig_text(tool, "_meta", "ui", "resourceUri")})
    content = next(iter(children(reading.result.get("contents"))), None)
    if dig(content, "mimeType") != APP_TYPE:
        run.conclude(reading)
        return
    csp = dig_object(content, "_meta", "ui", "csp")
    run.app = {
        "html": dig_text(content, "text"),
        "csp": csp,
        "policy": signing.dumps(policy_for(csp), salt=SALT, compress=True),
        "tool": tool,
        "arguments": run.setup.arguments,
        "result": call.result,
    }
    visibility = {tool["name"]: dig(tool, "_meta", "ui", "visibility") for tool in tools}
    run.wait(Next.APP, tools=[name for name, to in visibility.items() if to is None or "app" in to])


def pass_on(run: Run, message: Any) -> None:
    """Pass an app's request on. It is the host that keeps an app from tools not meant for it."""
    method, params = dig_text(message, "method"), dig_object(message, "params")
    if method == "resources/read" or (
        method == "tools/call" and params.get("name") in run.held["tools"]
    ):
        kept = {key: value for key, value in params.items() if key != "_meta"}
        exchange = run.call(method, kept)
        if exchange.succeeded:
            run.reply = {"result": exchange.result}
            return
        run.conclude(exchange)
        failure = {"code": -32603, "message": verdict_of(exchange).sentence}
        run.reply = {"error": dig_object(exchange.response, "error") or failure}
    else:
        run.reply = {"error": {"code": -32602, "message": "The app may not make this request."}}


def policy_for(declared: dict[str, Any]) -> str:
    """Return the CSP for an app's `ui.csp`. It gets no origin, and only listed hosts."""

    def origins(key: str) -> str:
        listed = children(declared.get(key))
        return " ".join(o for o in listed if isinstance(o, str) and _ORIGIN.fullmatch(o))

    resources, nothing = origins("resourceDomains"), "'none'"
    directives = {
        "sandbox": "allow-scripts",
        "default-src": nothing,
        "script-src": f"'unsafe-inline' {resources}",
        "style-src": f"'unsafe-inline' {resources}",
        "img-src": f"data: {resources}",
        "media-src": f"data: {resources}",
        "font-src": resources or nothing,
        "connect-src": origins("connectDomains") or nothing,
        "frame-src": origins("frameDomains") or nothing,
        "base-uri": origins("baseUriDomains") or nothing,
        "form-action": nothing,
        "frame-ancestors": "'self'",
    }
    return "; ".join(f"{name} {sources}".strip() for name, sources in directives.items())
