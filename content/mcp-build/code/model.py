"""A scripted stand-in for a language model. It follows fixed rules."""

from dataclasses import dataclass, field


@dataclass
class Reply:
    text: str = ""  # the answer, when no tool is asked for
    tool: str | None = None
    arguments: dict = field(default_factory=dict)


def scripted_model(messages: list[dict], tools: list) -> Reply:
    """Knows "Find <words>", "Close <words>" and "Never stop"."""
    verb, words = messages[0]["content"].split(" ", 1)
    results = [m["content"] for m in messages if m["role"] == "tool"]
    if len(results) > 20:
        raise RuntimeError("That makes over 20 turns. The loop needs a limit.")
    if verb == "Never" or not results:
        return Reply(tool="search", arguments={"words": words})
    first = results[0].partition(":")[0]
    if verb == "Close" and len(results) == 1 and first.isdigit():
        return Reply(tool="close_ticket", arguments={"ticket_id": int(first)})
    return Reply(text=f"(scripted) {results[-1]}")
