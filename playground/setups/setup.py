"""A set-up: all that decides what "Send" does. Blocks, forms and links give it as the same keys."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlencode

from playground import jsontext
from playground.protocol import VERSION, identifier_fault
from playground.setups.catalogue import CLIENT_SETTINGS, EXTENSIONS, PROTECTED
from playground.setups.checks import (
    FLAG,
    MAPPING,
    TEXT,
    Keys,
    SetupError,
    Shape,
    check_keys,
    unknown,
    with_values,
)

Extensions = dict[str, dict[str, Any]]

MAX_SIZE = 100_000
TOO_LONG = f"The set-up is longer than {MAX_SIZE:,} characters. Shorten it."
NAMED_BY = {"call": "tools/call", "read": "resources/read", "prompt": "prompts/get"}
REQUEST_KEYS = (*NAMED_BY, "method")
SIDES = ("client", "server")
RAW_KEYS = ("raw", "headers", "body")
RAW_PARTS = ("method", "target", "headers", "body")
# What a typed request keeps of the set-up that it came from, to get a token and open a session.
OPENING_KEYS = ("auth", "fault", "user", "client", "capabilities")

CHOICES = {
    "follow": {"poll": "Poll", "listen": "Listen for notifications", "manual": "By hand"},
    "auth": {
        "": "Open server",
        "none": "Protected server, no token",
        "client-credentials": "Client credentials",
        "enterprise": "Enterprise sign-in",
    },
    "fault": {
        "": "Nothing",
        "wrong-audience": "Wrong audience",
        "expired": "Expired token",
        "missing-scope": "Missing scope",
    },
    "user": {"employee": "Employee", "intern": "Intern", "contractor": "Contractor"},
}
SHAPES = {
    **dict.fromkeys([*REQUEST_KEYS, *CHOICES, "version"], TEXT),
    **dict.fromkeys(["arguments", "meta", "capabilities", "listen", "headers"], MAPPING),
    **dict.fromkeys(["client_requires", "server_requires", "tamper"], FLAG),
    **dict.fromkeys(SIDES, Shape((list, dict), "a list of identifiers, or a mapping")),
    "raw": Shape((bool, dict), "true or false"),
    "body": Shape((str, dict, list), "text or a mapping"),
}


@dataclass(frozen=True)
class Setup:
    method: str = "tools/call"
    name: str = "add"
    arguments: dict[str, Any] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    client: Extensions = field(default_factory=dict)
    server: Extensions = field(default_factory=lambda: {name: {} for name in EXTENSIONS})
    client_requires: bool = False
    server_requires: bool = False
    tamper: bool = False
    capabilities: dict[str, Any] = field(default_factory=dict)
    version: str = VERSION
    listen: dict[str, Any] = field(default_factory=dict)
    follow: str = "poll"
    auth: str = ""
    fault: str = ""
    user: str = "employee"
    # True derives the raw request from the rest; a mapping spells out its RAW_PARTS.
    raw: bool | dict[str, str] = False
    headers: dict[str, Any] = field(default_factory=dict)
    body: Any = None

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        """Raises SetupError. A key with no value counts as absent."""
        keys = with_values(keys)
        _check(keys)
        values = {key: value for key, value in keys.items() if key not in REQUEST_KEYS}
        if "method" in keys:
            values |= {"method": keys["method"], "name": ""}
        for key in NAMED_BY.keys() & keys.keys():
            values |= {"method": NAMED_BY[key], "name": keys[key]}
        if "client" in keys:
            values["client"] = _extensions(keys, "client", CLIENT_SETTINGS)
        if "server" in keys:
            values["server"] = _extensions(keys, "server", {})
            _check_server(values["server"])
        values.setdefault("raw", "headers" in keys or "body" in keys)
        return cls(**values)

    def to_keys(self) -> Keys:
        """Undo `from_keys`, leaving out what is the default."""
        if isinstance(self.raw, dict):
            return {"raw": self.raw} | self.opening_keys()
        keys = {key: value for key, value in vars(self).items() if value != _DEFAULTS[key]}
        keys.pop("name", None)
        keys.pop("method", None)
        return request_keys(self.method, self.name) | keys

    def as_raw(self) -> Self:
        return self if self.raw else replace(self, raw=True)

    def opening_keys(self) -> Keys:
        return {key: vars(self)[key] for key in OPENING_KEYS if vars(self)[key] != _DEFAULTS[key]}

    @property
    def gets_token(self) -> bool:
        return self.auth in ("client-credentials", "enterprise")

    @property
    def own(self) -> str:
        """The server's extension that the sandbox does not know by itself."""
        return next((name for name in self.server if name not in EXTENSIONS), "")

    @property
    def target(self) -> str:
        """The path and query of the server that this set-up describes."""
        if isinstance(self.raw, dict):
            return self.raw["target"]
        query = {}
        known = [name for name in EXTENSIONS if name in self.server]
        if len(known) < len(EXTENSIONS):
            query["extensions"] = ",".join(known)
        if self.own:
            query["own"] = self.own
            if settings := self.server[self.own]:
                query["own_settings"] = jsontext.dumps(settings)
            if self.server_requires:
                query["own_required"] = "1"
        if self.tamper:
            query["tamper"] = "1"
        path = PROTECTED if self.auth else "/mcp"
        return f"{path}?{urlencode(query, safe='/,')}" if query else path


_DEFAULTS = asdict(Setup())


def request_keys(method: str, name: str) -> Keys:
    named = {key: name for key in NAMED_BY if NAMED_BY[key] == method and name}
    return named or {"method": method}


def merge(keys: Keys, changes: Keys) -> Keys:
    """Apply changes. Another request drops the old one's arguments; `raw: false`, the raw keys."""
    dropped: list[str] = []
    if any(key in changes and changes[key] != keys.get(key) for key in REQUEST_KEYS):
        dropped += [*REQUEST_KEYS, "arguments"]
    if changes.get("raw") is False:
        dropped += RAW_KEYS
    return {key: value for key, value in keys.items() if key not in dropped} | changes


def _check(keys: Keys) -> None:
    check_keys(keys, SHAPES)
    for key, value in keys.items():
        if key in CHOICES and value not in CHOICES[key]:
            raise SetupError(unknown(f"value of `{key}`", str(value), CHOICES[key]), key)
    if len(given := [key for key in keys if key in REQUEST_KEYS]) > 1:
        raise SetupError(f"Give `{given[0]}` or `{given[1]}`, not both.", given[1])
    raw = keys.get("raw")
    if isinstance(raw, dict) and not all(isinstance(raw.get(part), str) for part in RAW_PARTS):
        raise SetupError(f"`raw` must be true, false, or give {', '.join(RAW_PARTS)}.", "raw")
    if len(jsontext.dumps(keys)) > MAX_SIZE:
        raise SetupError(TOO_LONG)


def _extensions(keys: Keys, side: str, defaults: Extensions) -> Extensions:
    given = keys[side]
    if isinstance(given, list):
        if not all(isinstance(name, str) for name in given):
            raise SetupError(f"`{side}` must list identifiers, or map each to its settings.", side)
        given = dict.fromkeys(given)
    for name, settings in given.items():
        if not isinstance(settings, dict | None):
            raise SetupError(f"The settings of `{name}` must be a mapping, such as {{}}.", side)
    return {name: defaults.get(name, {}) if s is None else s for name, s in given.items()}


def _check_server(server: Extensions) -> None:
    own = [name for name in server if name not in EXTENSIONS]
    if len(own) > 1:
        raise SetupError(
            f"The server can have one extension of your own, not {len(own)}.", "server"
        )
    if own and (fault := identifier_fault(own[0])):
        raise SetupError(f"The server cannot advertise `{own[0]}`: {fault}.", "server")
    if own and own[0].startswith("io.modelcontextprotocol/"):
        raise SetupError(unknown("official extension", own[0], EXTENSIONS), "server")
    for name, settings in server.items():
        if settings and name in EXTENSIONS:
            raise SetupError(f"The server's settings for `{name}` are fixed.", "server")
