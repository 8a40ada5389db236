"""The official Python client, through the relay of a running site."""

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.extension import advertise
from mcp.client.oauth import ClientCredentialsAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClient
from mcp_types import ElicitResult


@pytest.fixture
def url(live_server, sandbox):
    return f"{live_server.url}/mcp"


def using(server, work, **options):
    async def connect():
        with anyio.fail_after(30):
            async with Client(server, **options) as client:
                return await work(client)

    return anyio.run(connect)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_tool_call_in_either_protocol_version(url, mode):
    result = using(url, lambda client: client.call_tool("add", {"a": 20, "b": 22}), mode=mode)
    assert result.structured_content == {"result": 42}


def test_extensions_elicitation_skills_and_listening(url):
    async def fill_in(context, params):
        return ElicitResult(action="accept", content={"name": "Ada"})

    async def work(client):
        assert (await client.call_tool("greet")).content[0].text == "Bonjour, world!"
        assert "booked for Ada" in (await client.call_tool("book_room")).content[0].text
        skills = SkillsClient(client)
        skill = (await skills.get_skill("skill://release-notes/SKILL.md")).skill
        assert "Release notes" in (await skills.read_file(skill)).text
        async with client.listen(resource_subscriptions=["demo://counters/sdk"]) as events:
            await client.call_tool("bump_counter", {"name": "sdk"})
            return await anext(aiter(events))

    french = advertise("com.example/locale", {"language": "fr"})
    event = using(url, work, extensions=[french], elicitation_callback=fill_in)
    assert event.uri == "demo://counters/sdk"


def test_client_credentials(url):
    auth = ClientCredentialsAuth(
        f"{url}/protected",
        issuer=f"{url}/auth",
        client_id="demo-client",
        client_secret="demo-secret",
        scopes=["tools:read", "tools:call"],
    )
    server = streamable_http_client(f"{url}/protected", http_client=httpx2.AsyncClient(auth=auth))
    result = using(server, lambda client: client.call_tool("whoami"))
    assert result.structured_content["subject"] == "demo-client"
