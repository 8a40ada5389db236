"""Exercises that use each thing the runner offers. Both Pythons must solve them all."""

SHOP = """
from typing import Annotated

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.extension import Extension, MethodBinding
from mcp.server.mcpserver import Context, Elicit, Resolve, require_client_extension
from mcp_types import RequestParams
from pydantic import BaseModel


class Stock(Extension):
    identifier = "com.example/stock"

    def methods(self):
        return [MethodBinding("com.example/stock/count", RequestParams, self.count)]

    async def count(self, ctx, params):
        require_client_extension(ctx, self.identifier)
        return {"count": 3}


class Sure(BaseModel):
    sure: bool


def ask() -> Elicit[Sure]:
    return Elicit("Really?", Sure)


mcp = MCPServer("shop", extensions=[Stock()])


@mcp.tool()
def greet(name: str) -> str:
    return f"Hello, {name}"


@mcp.tool()
def clear(answer: Annotated[Sure, Resolve(ask)]) -> str:
    return "cleared" if answer.sure else "kept"


@mcp.tool()
async def count(ctx: Context) -> str:
    for step in (1, 2):
        await ctx.report_progress(step, 2)
    return "done"


@mcp.resource("note://{name}")
def note(name: str) -> str:
    return open(f"notes/{name}.txt").read()


@mcp.prompt()
def review(item: str) -> str:
    return f"Review {item}"


mcp.run()
"""

GUARDED = """
import jwt
from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings


class Verifier:
    async def verify_token(self, token):
        try:
            claims = jwt.decode(token, "k" * 32, ["HS256"])
        except jwt.InvalidTokenError:
            return None
        return AccessToken(token=token, client_id="me", scopes=claims["scope"].split())


address = "http://localhost:8000/mcp"
settings = AuthSettings(
    issuer_url="https://login.example.com",
    resource_server_url=address,
    required_scopes=["read"],
    validate_token_resource=False,
)
mcp = MCPServer("guarded", token_verifier=Verifier(), auth=settings)
app = mcp.streamable_http_app()
"""

NAMED = """
from mcp.server import MCPServer
mcp = MCPServer(__name__)
mcp.tool(name="who")(lambda: __name__)
"""

HOST = """
import anyio
from mcp import Client

async def ask(port):
    async with Client(f"http://localhost:{port}/mcp") as client:
        return (await client.call_tool("who")).content[0].text

if __name__ == "__main__":
    print(anyio.run(ask, 8001))
"""


def step(send, **when):
    conditions = {path.replace("__", "."): value for path, value in when.items()}
    return {"say": str(send or when), "when": conditions} | ({"send": send} if send else {})


STOCK = {"method": "com.example/stock/count"}
CASES = {
    "server": {
        "file": "server.py",
        "servers": ["server.py"],
        "files": {"notes/tea.txt": "Green"},
        "vary": "import secrets\nname = secrets.token_hex(4)",
        "solution": SHOP,
        "goal": [
            step({"method": "server/discover"}, server={"contains": "com.example/stock"}),
            step(
                {"call": "greet", "arguments": {"name": "$name"}},
                response__result__content__0__text="Hello, ${name}",
            ),
            step({"call": "clear", "answer": {"sure": True}}, verdict="input-required"),
            step(None, response__result__content__0__text="cleared"),
            step({"call": "count", "meta": {"progressToken": 1}}, events={"at_least": 2}),
            step({"read": "note://tea"}, response__result__contents__0__text="Green"),
            step({"prompt": "review", "arguments": {"item": "tea"}}, status=200),
            step(STOCK, verdict="rejected"),
            step(STOCK | {"client": ["com.example/stock"]}, response__result__count=3),
            step({"method": "tools/list", "version": "2025-11-25"}, status=200),
            step(
                {"method": "subscriptions/listen", "arguments": {"notifications": {}}},
                events={"at_least": 1},
            ),
        ],
    },
    "tokens": {
        "servers": ["main.py"],
        "solution": GUARDED,
        "vary": "import jwt\ngood, weak = (jwt.encode({'scope': s}, 'k' * 32) for s in ('read', 'no'))",  # noqa: E501
        "goal": [
            step({"method": "tools/list"}, status=401),
            step(
                {"method": "tools/list", "headers": {"Authorization": "Bearer $weak"}}, status=403
            ),
            step(
                {"method": "tools/list", "headers": {"Authorization": "Bearer $good"}}, status=200
            ),
        ],
    },
    "host": {
        "servers": ["left.py", "right.py"],
        "files": {"left.py": NAMED, "right.py": NAMED},
        "solution": HOST,
        "goal": step(None, name="who", headers__host="localhost:8001"),
        "tests": """
def test_program(output, program):
    assert output == "right\\n"
    assert program[0].method == "server/discover"

async def test_other(wire):
    assert await ask(8000) == "left"
    assert [each.params["name"] for each in wire if each.method == "tools/call"] == ["who"]
""",
    },
    "standard-library": {
        "solution": "import bz2, csv, decimal, sqlite3, statistics, unittest.mock",
        "tests": "def test_a():\n    assert sqlite3.connect('a').execute('select 1').fetchone()",
    },
    "libraries": {
        "solution": "import asyncio, yaml\nfrom mcp.extensions.skills import server\n",
        "tests": """
import pytest

async def test_threads_and_timers():
    await asyncio.sleep(0.01)
    assert await asyncio.to_thread(yaml.safe_load, "a: 1") == {"a": 1}
    with pytest.raises(ZeroDivisionError):
        await asyncio.to_thread(divmod, 1, 0)
""",
    },
}
