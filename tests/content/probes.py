"""What each lesson of `mcp-build` says of its server, in whichever language it is written."""

import time

import httpx2
import jwt
import pytest
from mcp import Client, MCPError
from mcp.client import advertise
from mcp.types import ElicitResult

ASIDES = "com.example/asides"


async def post(url, method, params=None, headers=None, verify=True):
    params = params or {}
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    usual = {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": method,
    }
    if "name" in params:
        usual["Mcp-Name"] = params["name"]
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
    async with httpx2.AsyncClient(verify=verify, trust_env=False) as http:
        return await http.post(url, json=body, headers=usual | (headers or {}))


async def call(url, name, arguments=None, **options):
    async with Client(url, **options) as client:
        return await client.call_tool(name, arguments)


async def first_tool(url):
    known = await call(url, "get_title", {"ticket_id": 1})
    assert known.content[0].text == "Printer jams"
    assert (await call(url, "get_title", {"ticket_id": 99})).is_error


async def schemas(url):
    good = await call(url, "estimate_wait", {"team": "it", "ahead": 3})
    assert good.structured_content == {"hours": 6}
    assert (await call(url, "estimate_wait", {"team": "it", "ahead": -1})).is_error
    assert (await call(url, "estimate_wait", {"team": "sales", "ahead": 1})).is_error


async def errors(url):
    failed = await call(url, "page_agent", {"name": "bob"})
    assert failed.is_error
    assert "No agent bob. Try ada or grace." in failed.content[0].text
    assert not (await call(url, "page_agent", {"name": "ada"})).is_error


async def resources_and_prompts(url):
    async with Client(url) as client:
        guide = await client.read_resource("helpdesk://guides/vpn")
        prompt = await client.get_prompt("write_guide", {"topic": "toner"})
        with pytest.raises(MCPError) as missing:
            await client.read_resource("helpdesk://guides/toner")
    assert guide.contents[0].text == "Restart the VPN client."
    assert "toner" in prompt.messages[0].content.text
    assert missing.value.code == -32602


async def asking_the_user(url):
    async def book(**reply):
        async def answer(context, form):
            return ElicitResult(**reply)

        return await call(url, "book_visit", {"ticket_id": 1}, elicitation_callback=answer)

    booked = await book(action="accept", content={"room": "the attic"})
    assert booked.content[0].text == "Someone will come to the attic."
    assert (await book(action="decline")).is_error


async def progress_and_paging(url):
    seen = []

    async def note(progress, total, message):
        seen.append((progress, total))

    async with Client(url) as client:
        await client.call_tool("check_printers", progress_callback=note)
    assert seen == [(1, 3), (2, 3), (3, 3)]


async def define_an_extension(url):
    discovered = (await post(url, "server/discover")).json()["result"]
    answer = (await post(url, "com.example/queues/length", {"teamName": "it"})).json()
    assert discovered["capabilities"]["extensions"] == {"com.example/queues": {"teams": ["it"]}}
    assert answer["result"]["waiting"] == 4


async def fall_back(url):
    declared = await call(url, "on_duty", extensions=[advertise(ASIDES)])
    plain = await call(url, "on_duty")
    assert ASIDES in declared.meta
    assert ASIDES not in plain.meta
    assert plain.content[0].text == "Ada"


async def require(url):
    declared = await call(url, "door_code", extensions=[advertise(ASIDES)])
    rejected = await post(url, "tools/call", {"name": "door_code"})
    error = rejected.json()["error"]
    assert declared.meta[ASIDES] == {"text": "4711"}
    assert (rejected.status_code, error["code"]) == (400, -32021)
    assert error["data"]["requiredCapabilities"] == {"extensions": {ASIDES: {}}}


async def an_app(url):
    async with Client(url) as client:
        assert "io.modelcontextprotocol/ui" in client.server_capabilities.extensions
        [tool] = (await client.list_tools()).tools
        [page] = (await client.read_resource(tool.meta["ui"]["resourceUri"])).contents
        assert "Ada" in (await client.call_tool(tool.name)).content[0].text
    assert page.mime_type == "text/html;profile=mcp-app"
    assert "ui/initialize" in page.text


async def a_skill(url):
    [skill] = (await post(url, "skills/list")).json()["result"]["skills"]
    async with Client(url) as client:
        [file] = (await client.read_resource(skill["uri"])).contents
    assert skill["frontmatter"]["name"] == "hand-over"
    assert "List the open tickets" in file.text


async def tokens(url):
    issuer = "https://login.example.com"

    async def status(key="a key for this lesson and nothing else", **changes):
        claims = {"iss": issuer, "aud": url, "exp": int(time.time()) + 300}
        claims |= {"client_id": "tests", "scope": "tickets:read"} | changes
        headers = {"Authorization": "Bearer " + jwt.encode(claims, jwt.Key.load(key, "HS256"))}
        return (await post(url, "server/discover", headers=headers)).status_code

    assert await status() == 200
    assert await status(scope="calendar:read") == 403
    for fault in {"key": "x" * 32}, {"aud": "wiki"}, {"iss": "other"}, {"exp": 1}:
        assert await status(**fault) == 401, fault
    challenge = (await post(url, "server/discover")).headers["WWW-Authenticate"]
    async with httpx2.AsyncClient(trust_env=False) as http:
        metadata = await http.get(challenge.split('resource_metadata="')[1].split('"')[0])
    assert metadata.json()["authorization_servers"] == [issuer]


async def behind_a_proxy(url):
    async def status(**headers):
        return (await post(url, "tools/list", headers=headers)).status_code

    name = "helpdesk.example.com"
    assert await status(Host=name, Origin=f"https://{name}") == 200
    assert await status(Host=name, Origin="https://other.example.net") == 403
    assert await status(Host="other.example.net") in (403, 421)
