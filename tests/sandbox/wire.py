"""MCP by hand, so that tests see the wire and can get it wrong on purpose."""

import json

from playground import connection
from tests.harness.site import wait_until

TASKS = "io.modelcontextprotocol/tasks"
VERSION = "2026-07-28"
ORIGIN = "http://testserver"
PLAIN = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def compose(method, params=None, *, declare=None, capabilities=None, version=VERSION, meta=None):
    """The headers and body of a well-formed request."""
    params = params or {}
    capabilities = {**(capabilities or {}), **({"extensions": declare} if declare else {})}
    meta = {
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        **(meta or {}),
    }
    headers = {**PLAIN, "MCP-Protocol-Version": version, "Mcp-Method": method}
    if name := params.get("name") or params.get("uri") or params.get("taskId"):
        headers["Mcp-Name"] = name
    return headers, {
        "jsonrpc": "2.0",
        "id": 1,
        "method": method,
        "params": {**params, "_meta": meta},
    }


def send(headers, body=b"", *, target="/mcp", method="POST", address="192.0.2.1"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return connection.send(
        connection.Caller(ORIGIN, address), method, target, headers.items(), body
    )


def events(chunks):
    pending = b""
    for chunk in chunks:
        *lines, pending = (pending + chunk).split(b"\n")
        yield from (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))


class Answer:
    def __init__(self, reply):
        self.status = reply.status
        self.headers = {name.lower(): value for name, value in reply.headers}
        self.body = reply.read()
        self.is_stream = reply.is_stream

    @property
    def json(self):
        return list(events([self.body]))[-1] if self.is_stream else json.loads(self.body)

    @property
    def result(self):
        assert "result" in self.json, self.json
        return self.json["result"]

    @property
    def text(self):
        return self.result["content"][0]["text"]

    @property
    def failure(self):
        return self.status, self.json["error"]["code"]


def rpc(method, params=None, *, target="/mcp", headers=None, address="192.0.2.1", **options):
    usual, body = compose(method, params, **options)
    return Answer(send({**usual, **(headers or {})}, body, target=target, address=address))


def call(tool, arguments=None, **options):
    return rpc("tools/call", {"name": tool, "arguments": arguments or {}}, **options)


def listen(notifications, address="192.0.2.1", **options):
    request = compose("subscriptions/listen", {"notifications": notifications}, **options)
    return send(*request, address=address)


def task_rpc(method, task_id, **params):
    return rpc(method, {"taskId": task_id, **params}, declare={TASKS: {}})


def wait_for(task_id, status):
    def poll():
        task = task_rpc("tasks/get", task_id).result
        return task["status"] == status and task

    return wait_until(poll, 10)


class Session:
    """A client of 2025-11-25, after its handshake."""

    def __init__(self, capabilities=None, address="192.0.2.1"):
        self.headers, self.address = dict(PLAIN), address
        hello = {"protocolVersion": "2025-11-25", "clientInfo": {"name": "test", "version": "1"}}
        hello["capabilities"] = capabilities or {}
        self.opening = self.post(id=1, method="initialize", params=hello)
        self.headers["MCP-Protocol-Version"] = "2025-11-25"
        self.headers["Mcp-Session-Id"] = self.opening.headers["mcp-session-id"]
        assert self.post(method="notifications/initialized").status == 202

    def post(self, **message):
        return Answer(send(self.headers, {"jsonrpc": "2.0", **message}, address=self.address))

    def call(self, tool):
        return self.post(id=2, method="tools/call", params={"name": tool})
