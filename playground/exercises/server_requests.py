"""A request to an exercise's server: a step's `send`, or what the learner has "Run" send."""

from typing import Any

from playground.client.requests import params_of
from playground.protocol import OLD_VERSION, VERSION, identifier_fault
from playground.setups.checks import ANY, MAPPING, Keys, SetupError, check_keys, unknown
from playground.setups.setup import REQUEST_KEYS, Setup

FIRST_PORT = 8000
SETUP_KEYS = (*REQUEST_KEYS, "arguments", "meta", "client", "version", "headers")
KEYS = dict.fromkeys([*SETUP_KEYS, "action", "to"], ANY) | {"answer": MAPPING}


def address_of(index: int) -> str:
    return f"http://localhost:{FIRST_PORT + index}/mcp"


def read_send(keys: Any, servers: tuple[str, ...]) -> dict[str, Any]:
    """Return the request as the runner takes it. Raises SetupError."""
    if not servers:
        raise SetupError("There is no server to send this to. Add `servers`.")
    if not isinstance(keys, dict) or not any(keys.get(key) for key in REQUEST_KEYS):
        raise SetupError("A request needs `call`, `read`, `prompt` or `method`.")
    check_keys(keys, KEYS, "key of a request")
    setup = setup_in(keys)
    if setup.version not in (VERSION, OLD_VERSION):
        raise SetupError(unknown("version", setup.version, [VERSION, OLD_VERSION]), "version")
    for name in setup.client:
        if fault := identifier_fault(name):
            raise SetupError(f"The SDK's client cannot declare `{name}`: {fault}.", "client")
    if not all(isinstance(value, str) for value in setup.headers.values()):
        raise SetupError("The value of each header must be text.", "headers")
    server = keys.get("to", servers[0])
    if server not in servers:
        raise SetupError(unknown("server", str(server), servers), "to")
    return {
        "address": address_of(servers.index(server)),
        "method": setup.method,
        "params": params_of(setup),
        "extensions": setup.client,
        "headers": setup.headers,
        "legacy": setup.version == OLD_VERSION,
        "reply": _reply(keys),
    }


def setup_in(keys: Keys) -> Setup:
    return Setup.from_keys({key: keys[key] for key in keys.keys() & SETUP_KEYS})


def _reply(keys: Keys) -> dict[str, Any] | None:
    """What the client says when the server asks the user. With none, it does not offer to ask."""
    if "action" in keys:
        if keys["action"] not in ("decline", "cancel"):
            raise SetupError("`action` must be `decline` or `cancel`.", "action")
        return {"action": keys["action"]}
    return {"action": "accept", "content": keys["answer"]} if "answer" in keys else None
