"""What the sandbox offers, so that a form can be drawn without asking it, and the scenarios."""

from pathlib import Path
from typing import Any, NamedTuple

import yaml

from playground.protocol import APP_TYPE, APPS, CLIENT_CREDENTIALS, ENTERPRISE, SKILLS, TASKS
from playground.setups.validation import Keys, SetupError, unknown

LOCALE = "com.example/locale"
OWN_TOOL = "use_extension"
PROTECTED = "/mcp/protected"
IDENTITY_PROVIDER = "/mcp/idp"

EXTENSIONS = {
    TASKS: "Tasks",
    APPS: "MCP Apps",
    SKILLS: "Skills",
    LOCALE: "Locale",
    CLIENT_CREDENTIALS: "Client credentials",
    ENTERPRISE: "Enterprise authorization",
}

# What a client declares unless it is given other settings.
CLIENT_SETTINGS: dict[str, dict[str, Any]] = {
    APPS: {"mimeTypes": [APP_TYPE]},
    LOCALE: {"language": "fr"},
}


class Offer(NamedTuple):
    method: str
    name: str
    about: str
    arguments: dict[str, Any] = {}
    extension: str = ""

    @property
    def value(self) -> str:
        return f"{self.method} {self.name}".strip()


_CALL, _READ, _GET = "tools/call", "resources/read", "prompts/get"
_SKILL = "skill://release-notes/SKILL.md"
_PLANET = {
    "ref": {"type": "ref/resource", "uri": "demo://planets/{name}"},
    "argument": {"name": "name", "value": "m"},
}
_CLOCK = {"notifications": {"resourceSubscriptions": ["demo://clock"]}}
_IMPORT = {"seconds": 1, "outcome": "success", "confirm": False}

OFFERS = {
    "Call a tool": [
        Offer(_CALL, "add", "a plain result", {"a": 2, "b": 3}),
        Offer(_CALL, "build_report", "Tasks, optional", {}, TASKS),
        Offer(_CALL, "run_import", "Tasks, required", _IMPORT, TASKS),
        Offer(_CALL, "greet", "Locale, optional", {"name": "Ada"}, LOCALE),
        Offer(_CALL, "show_chart", "MCP Apps, optional", {"quarter": "Q1"}, APPS),
        Offer(_CALL, OWN_TOOL, "your own extension"),
        Offer(_CALL, "book_room", "asks for input", {"room": "Library"}),
        Offer(_CALL, "count", "reports progress", {"to": 5}),
        Offer(_CALL, "bump_counter", "changes a resource", {"name": "demo"}),
        Offer(_CALL, "get_weather", "an argument in a header", {"region": "eu"}),
        Offer(_CALL, "whoami", "reads the token"),
        Offer(_CALL, "divide", "can fail", {"a": 1, "b": 0}),
        Offer(_CALL, "crash", "an internal error"),
    ],
    "Read a resource": [
        Offer(_READ, "demo://welcome", ""),
        Offer(_READ, "demo://clock", ""),
        Offer(_READ, "demo://planets/mars", ""),
        Offer(_READ, _SKILL, ""),
    ],
    "Get a prompt": [
        Offer(_GET, "explain", "", {"topic": "tools", "level": "beginner"}),
        Offer(_GET, "review_code", "", {"code": "print(1)"}),
    ],
    "Other methods": [
        Offer("server/discover", "", ""),
        Offer("tools/list", "", ""),
        Offer("resources/list", "", ""),
        Offer("resources/templates/list", "", ""),
        Offer("prompts/list", "", ""),
        Offer("completion/complete", "", "", _PLANET),
        Offer("subscriptions/listen", "", "", _CLOCK),
        Offer("skills/list", "", ""),
        Offer("skills/get", "", "", {"uri": _SKILL}),
        Offer("tasks/get", "", "", {"taskId": "paste-a-task-id"}),
    ],
}
OFFERED = {offer.value: offer for offers in OFFERS.values() for offer in offers}

# Tools that a client cannot call properly before it has read their definition.
NEEDS_DEFINITION = {"show_chart", "get_weather"}
# The `x-mcp-header` marks of those definitions. A raw request is written before any is read.
HEADER_ARGUMENTS = {"get_weather": {"region": "Region"}}


def extension_for(method: str, name: str) -> str:
    """Return the extension that a request can make use of, if any."""
    if method.startswith("tasks/"):
        return TASKS
    if method.startswith("skills/") or method == "resources/directory/read":
        return SKILLS
    offer = OFFERED.get(f"{method} {name}")
    return offer.extension if offer else ""


def label(identifier: str) -> str:
    return EXTENSIONS.get(identifier, f"`{identifier}`")


class Scenario(NamedTuple):
    name: str
    group: str
    title: str
    about: str
    keys: Keys


_GROUPS = yaml.safe_load(Path(__file__).with_name("scenarios.yml").read_text(encoding="utf-8"))
SCENARIOS = {
    name: Scenario(name, group, keys.pop("title"), keys.pop("about"), keys)
    for group, scenarios in _GROUPS.items()
    for name, keys in scenarios.items()
}


def scenario_named(name: str) -> Scenario:
    if name not in SCENARIOS:
        raise SetupError(unknown("scenario", name, SCENARIOS), "scenario")
    return SCENARIOS[name]
