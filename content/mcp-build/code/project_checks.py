"""The final project's checks. They learn all that they know of the server from its messages."""

import json

from mcp import Client
from mcp.types import ElicitResult

import vary


async def get_tool(client, name):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert name in list(tools), f"Add the tool {name}."
    return tools[name]


async def read_ticket(client, ticket_id):
    templates = (await client.list_resource_templates()).resource_templates
    assert templates, "This check reads the ticket's resource, so add that first."
    result = await client.read_resource(f"helpdesk://tickets/{ticket_id}")
    [content] = result.contents
    assert content.mime_type == "application/json"
    return json.loads(content.text)


async def close(ticket_id, action):
    """Call close_ticket as a user who does `action`. Return the result and the forms shown."""
    forms = []

    async def answer(context, form):
        forms.append(form)
        content = {"text": vary.aside} if action == "accept" else None
        return ElicitResult(action=action, content=content)

    async with Client("http://localhost:8000/mcp", elicitation_callback=answer) as client:
        await get_tool(client, "close_ticket")
        return await client.call_tool("close_ticket", {"ticket_id": ticket_id}), forms


async def test_resource(client):
    """A ticket can be read as a resource"""
    ticket = await read_ticket(client, vary.ticket_id)
    assert ticket["title"] == vary.title


async def test_search(client):
    """`search_tickets` is read-only, and finds tickets in any letter case"""
    marks = (await get_tool(client, "search_tickets")).annotations
    assert marks and marks.read_only_hint, "Set read_only_hint in the tool's annotations."
    result = await client.call_tool("search_tickets", {"words": "vPn"})
    found = (result.structured_content or {}).get("result")
    assert isinstance(found, list), "Give list[Ticket] as the return type."
    assert [each["id"] for each in found] == [2], "Compare both texts in lower case."


async def test_priority(client):
    """`set_priority` changes a ticket, and its schema lists the priorities"""
    schema = (await get_tool(client, "set_priority")).input_schema
    priority = schema["properties"].get("priority", {})
    if "$ref" in priority:
        priority = schema["$defs"][priority["$ref"].rpartition("/")[2]]
    assert sorted(priority.get("enum", [])) == ["high", "low", "normal"]
    await client.call_tool("set_priority", {"ticket_id": vary.ticket_id, "priority": "high"})
    ticket = await read_ticket(client, vary.ticket_id)
    assert ticket["priority"] == "high"


async def test_unknown_ids(client):
    """An unknown id gets an error that names `search_tickets`, and no form"""
    arguments = {"ticket_id": vary.missing, "priority": "low"}
    changed = await client.call_tool("set_priority", arguments)
    closed, forms = await close(vary.missing, "accept")
    assert len(forms) == 0, "Check the id in the resolver, before it asks."
    for result in changed, closed:
        assert result.is_error, "Raise ToolError."
        assert "search_tickets" in result.content[0].text


async def test_refusal(client):
    """`close_ticket` takes no for an answer"""
    for action in "decline", "cancel":
        result, _ = await close(1, action)
        assert not result.is_error, f"Saying no is not an error. The user chose {action}."
        ticket = await read_ticket(client, 1)
        assert ticket["status"] == "open"


async def test_closing(client):
    """`close_ticket` stores the user's words, and closes the ticket"""
    _, forms = await close(2, "accept")
    assert len(forms) == 1, "Ask the user once."
    ticket = await read_ticket(client, 2)
    assert (ticket["status"], ticket["resolution"]) == ("closed", vary.aside)


async def test_prompt(client):
    """`hand_over` holds the open tickets only"""
    names = [prompt.name for prompt in (await client.list_prompts()).prompts]
    assert "hand_over" in names, "Add the prompt."
    messages = (await client.get_prompt("hand_over")).messages
    text = "\n".join(message.content.text for message in messages)
    assert vary.title in text
    assert "Mouse is missing" not in text, "Leave closed tickets out."


async def test_descriptions(client):
    """Every tool and prompt has a description"""
    offered = (await client.list_tools()).tools + (await client.list_prompts()).prompts
    assert offered, "There is no tool or prompt yet."
    assert [each.name for each in offered if not each.description] == []
