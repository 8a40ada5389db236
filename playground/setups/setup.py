"""A set-up: all that decides what "Send" does. Blocks, forms and links give it as the same keys."""

import re
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import ValidationInfo, field_validator, model_validator

from playground import jsontext
from playground.exchanges import Request
from playground.protocol import NAME_PARAMS, VERSION, identifier_fault
from playground.setups.catalogue import CLIENT_SETTINGS, EXTENSIONS, PROTECTED
from playground.setups.validation import Checked, Keys, SetupError, unknown

Extensions = dict[str, Keys]

MAX_SIZE = 100_000
TOO_LONG = f"The set-up is longer than {MAX_SIZE:,} characters. Shorten it."
NAMED_BY = {"call": "tools/call", "read": "resources/read", "prompt": "prompts/get"}
REQUEST_KEYS = (*NAMED_BY, "method")
SIDES = ("client", "server")
RAW_PARTS = ("method", "target", "headers", "body")
HTTP_METHODS = ("POST", "GET", "DELETE")
SANDBOX_PATH = re.compile(r"(/\.well-known/[a-z-]+)?/mcp(/[\w-]+|/\.well-known)*/?(\?\S*)?")
# What a typed request keeps of the set-up that it came from, to get a token and open a session.
OPENING_KEYS = {"auth", "fault", "user", "client", "capabilities"}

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


class RequestKeys(Checked):
    """What to ask of a server, whether that is the sandbox or an exercise's."""

    call: str = ""
    read: str = ""
    prompt: str = ""
    method: str = ""  # filled in from the three above
    arguments: Keys = {}
    meta: Keys = {}
    client: Extensions = {}
    version: str = VERSION
    headers: Keys = {}

    @property
    def name(self) -> str:
        return self.call or self.read or self.prompt

    @property
    def params(self) -> Keys:
        params = dict(self.arguments)
        if self.call or self.prompt:
            params = {"arguments": params}
        if self.name:
            # The name comes first, and beats one that an earlier request left in the arguments.
            named = {NAME_PARAMS[self.method]: self.name}
            params = named | params | named
        if self.meta:
            params["_meta"] = jsontext.dig_object(params, "_meta") | self.meta
        return params

    @field_validator("client", mode="before")
    @classmethod
    def _read_client(cls, given: Any) -> Extensions:
        return _extensions("client", given, CLIENT_SETTINGS)

    @model_validator(mode="after")
    def _choose_method(self) -> Self:
        given = [key for key in REQUEST_KEYS if key in self.model_fields_set]
        if len(given) > 1:
            raise SetupError(f"Give `{given[0]}` or `{given[1]}`, not both.", given[1])
        if given:
            self.method = NAMED_BY.get(given[0], self.method)
        return self


class Setup(RequestKeys):
    server: Extensions = {name: {} for name in EXTENSIONS}
    client_requires: bool = False
    server_requires: bool = False
    tamper: bool = False
    capabilities: Keys = {}
    listen: Keys = {}
    follow: str = "poll"
    auth: str = ""
    fault: str = ""
    user: str = "employee"
    raw: bool | Request = False  # True derives the request from the other keys
    body: Any = None

    def to_keys(self) -> Keys:
        """Undo `from_keys`, leaving out what is the default."""
        if isinstance(self.raw, Request):
            return {"raw": raw_parts(self.raw)} | self.opening_keys()
        keys = self.model_dump(exclude=set(REQUEST_KEYS), exclude_defaults=True)
        return request_keys(self.method, self.name) | keys

    def opening_keys(self) -> Keys:
        return self.model_dump(include=OPENING_KEYS, exclude_defaults=True)

    def as_raw(self) -> Self:
        return self.model_copy(update={"raw": self.raw or True})

    @property
    def all_capabilities(self) -> Keys:
        return self.capabilities | ({"extensions": self.client} if self.client else {})

    @property
    def gets_token(self) -> bool:
        return self.auth in ("client-credentials", "enterprise")

    @property
    def target(self) -> str:
        """The path and query of the server that this set-up describes."""
        if isinstance(self.raw, Request):
            return self.raw.target
        query = {}
        known = [name for name in EXTENSIONS if name in self.server]
        if len(known) < len(EXTENSIONS):
            query["extensions"] = ",".join(known)
        for own in self.server.keys() - EXTENSIONS:
            query["own"] = own
            if settings := self.server[own]:
                query["own_settings"] = jsontext.dumps(settings)
            if self.server_requires:
                query["own_required"] = "1"
        if self.tamper:
            query["tamper"] = "1"
        path = PROTECTED if self.auth else "/mcp"
        return f"{path}?{urlencode(query, safe='/,')}" if query else path

    @field_validator(*CHOICES, mode="before")
    @classmethod
    def _check_choice(cls, given: object, field: ValidationInfo) -> str:
        value, choices = str(given), CHOICES[str(field.field_name)]
        if value not in choices:
            raise SetupError(unknown(f"value of `{field.field_name}`", value, choices))
        return value

    @field_validator("server", mode="before")
    @classmethod
    def _read_server(cls, given: Any) -> Extensions:
        server = _extensions("server", given, {})
        own = [name for name in server if name not in EXTENSIONS]
        if len(own) > 1:
            raise SetupError(f"The server can have one extension of your own, not {len(own)}.")
        for name, settings in server.items():
            if fault := identifier_fault(name):
                raise SetupError(f"The server cannot advertise `{name}`: {fault}.")
            if name in own and name.startswith("io.modelcontextprotocol/"):
                raise SetupError(unknown("official extension", name, EXTENSIONS))
            if name not in own and settings:
                raise SetupError(f"The server's settings for `{name}` are fixed.")
        return server

    @field_validator("raw", mode="before")
    @classmethod
    def _read_raw(cls, given: Any) -> bool | Request:
        return given if isinstance(given, bool) else _typed_request(given)

    @model_validator(mode="after")
    def _fill_in(self) -> Self:
        given = self.model_fields_set
        if given.isdisjoint(REQUEST_KEYS):
            self.method, self.call = "tools/call", "add"
        if "raw" not in given:
            self.raw = "headers" in given or "body" in given
        if len(jsontext.dumps(self.to_keys())) > MAX_SIZE:
            raise SetupError(TOO_LONG)
        return self


def request_keys(method: str, name: str) -> Keys:
    named = {key: name for key in NAMED_BY if NAMED_BY[key] == method and name}
    return named or {"method": method}


def merge(keys: Keys, changes: Keys) -> Keys:
    """Apply changes. Another request drops the old one's arguments; `raw: false`, the raw keys."""
    dropped: list[str] = []
    if any(key in changes and changes[key] != keys.get(key) for key in REQUEST_KEYS):
        dropped += [*REQUEST_KEYS, "arguments"]
    if changes.get("raw") is False:
        dropped += ["headers", "body"]
    return {key: value for key, value in keys.items() if key not in dropped} | changes


def raw_parts(request: Request) -> dict[str, str]:
    """Spell a request out, as the raw form and a link's `raw` have it."""
    return {
        "method": request.http_method,
        "target": request.target,
        "headers": "\n".join(f"{name}: {value}" for name, value in request.headers),
        "body": request.body,
    }


def _typed_request(parts: Any) -> Request:
    if not all(isinstance(jsontext.dig(parts, part), str) for part in RAW_PARTS):
        raise SetupError(f"`raw` must be true, false, or give {', '.join(RAW_PARTS)}.")
    if parts["method"] not in HTTP_METHODS:
        raise SetupError(f"The HTTP method must be one of {', '.join(HTTP_METHODS)}.")
    if not SANDBOX_PATH.fullmatch(target := parts["target"].strip()):
        raise SetupError("The path must be the sandbox's: `/mcp`, or one below it.")
    headers = []
    for number, line in enumerate(parts["headers"].splitlines(), start=1):
        name, colon, value = line.partition(":")
        if colon:
            headers.append((name.strip(), value.strip()))
        elif line.strip():
            raise SetupError(f"Headers, line {number}: write each header as `Name: value`.")
    return Request(parts["method"], target, headers, parts["body"])


def _extensions(side: str, given: Any, defaults: Extensions) -> Extensions:
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    if not isinstance(given, dict):
        raise SetupError(f"`{side}` must be a list of identifiers, or map each to its settings.")
    for name, settings in given.items():
        if not isinstance(settings, dict | None):
            raise SetupError(f"The settings of `{name}` must be a mapping, such as {{}}.")
    return {name: defaults.get(name, {}) if s is None else s for name, s in given.items()}
