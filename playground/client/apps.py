"""MCP Apps: fetching a tool's app, and taking the app's requests to the server."""

from typing import Any

from playground.client.runs import Next, Run
from playground.exchanges import Exchange
from playground.jsontext import children, dig, dig_object, dig_text
from playground.protocol import APP_TYPE
from playground.verdicts.answers import verdict_of


def load(run: Run, call: Exchange, tool: Any, tools: list[Any]) -> None:
    """Fetch the app that a tool names, and wait for its requests."""
    reading = run.call("resources/read", {"uri": dig_text(tool, "_meta", "ui", "resourceUri")})
    content = next(iter(children(reading.result.get("contents"))), None)
    if dig(content, "mimeType") != APP_TYPE:
        run.conclude(reading)
        return
    run.app = {
        "html": dig_text(content, "text"),
        "csp": dig_object(content, "_meta", "ui", "csp"),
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
