"""The set-up form. Its fields are text, so that what was typed can be shown again as it was."""

from itertools import zip_longest
from typing import Any

from django.utils.datastructures import MultiValueDict

from playground import jsontext
from playground.client.requests import SESSION, TOKEN, leaves_blank, raw_request
from playground.setups.catalogue import CLIENT_SETTINGS, EXTENSIONS, OFFERED, Offer
from playground.setups.setup import (
    CHOICES,
    MAX_SIZE,
    OPENING_KEYS,
    RAW_PARTS,
    SIDES,
    TOO_LONG,
    Setup,
    raw_parts,
    request_keys,
)
from playground.setups.validation import Keys, SetupError

Values = MultiValueDict[str, Any]

OBJECTS = {
    "arguments": "Arguments",
    "meta": "More _meta",
    "capabilities": "Core capabilities",
    "listen": "Listen filter",
}
FLAGS = ("client_requires", "server_requires", "tamper")


def values_of(setup: Setup) -> Values:
    """Return what the form holds for a set-up."""
    values: Values = MultiValueDict()
    if setup.raw:
        request = raw_request(setup)
        values.update({f"raw_{part}": text for part, text in raw_parts(request).items()})
        if leaves_blank(request, TOKEN) or leaves_blank(request, SESSION):
            values["raw_opening"] = jsontext.dumps(setup.opening_keys())
        return values
    chosen = Offer(setup.method, setup.name, "").value
    values.update({"request": chosen if chosen in OFFERED else ""})
    values.update({key: getattr(setup, key) for key in ("method", "name", "version", *CHOICES)})
    values.update({key: json_field(getattr(setup, key)) for key in OBJECTS})
    values.update({flag: "on" for flag in FLAGS if getattr(setup, flag)})
    for side in SIDES:
        extensions = getattr(setup, side)
        others = [name for name in extensions if name not in EXTENSIONS]
        values.setlist(side, [name for name in extensions if name in EXTENSIONS])
        values.setlist(f"{side}_other", others)
        values.setlist(
            f"{side}_settings", [json_field(extensions[name], MAX_SIZE) for name in others]
        )
    for name, settings in (CLIENT_SETTINGS | setup.client).items():
        if name in CLIENT_SETTINGS or (settings and name in EXTENSIONS):
            values[f"settings:{name}"] = jsontext.dumps(settings)
    return values


def json_field(value: dict[str, Any], wrap_at: int = 72) -> str:
    text = jsontext.dumps(value) if value else ""
    return jsontext.dumps(value, indented=True) if len(text) > wrap_at else text


def setup_from(values: Values) -> Setup:
    """Raises SetupError."""
    if sum(len(text) for _, texts in values.lists() for text in texts) > 2 * MAX_SIZE:
        raise SetupError(TOO_LONG)
    if "raw_body" in values:
        # A browser sends each line break of a text field as CRLF.
        raw = {part: values.get(f"raw_{part}", "").replace("\r\n", "\n") for part in RAW_PARTS}
        opening = json_object(values.get("raw_opening", ""), "The earlier set-up")
        return Setup.from_keys({key: opening.get(key) for key in OPENING_KEYS} | {"raw": raw})
    keys = request_in(values)
    keys |= {key: values.get(key) for key in ("version", *CHOICES)}
    keys |= {key: json_object(values.get(key, ""), label) for key, label in OBJECTS.items()}
    keys |= {flag: flag in values for flag in FLAGS}
    keys |= {side: _extensions(values, side) for side in SIDES}
    return Setup.from_keys(keys)


def request_in(values: Values) -> Keys:
    """Return the keys of the request that was picked, or else typed. Raises SetupError."""
    method, _, name = values.get("request", "").partition(" ")
    if not method:
        method, name = values.get("method", "").strip(), values.get("name", "").strip()
    if not method:
        raise SetupError("Type the request's method, such as `tools/call`.")
    return request_keys(method, name)


def _extensions(values: Values, side: str) -> Keys:
    extensions = {}
    for name in values.getlist(side):
        text = values.get(f"settings:{name}", "") if side == "client" else ""
        extensions[name] = json_object(text, f"Settings of `{name}`")
    for names, text in own_extensions(values, side):
        settings = json_object(text, f"Settings of `{names}`") if names.strip() else {}
        extensions |= {name.strip(): settings for name in names.split(",") if name.strip()}
    return extensions


def own_extensions(values: Values, side: str) -> list[tuple[str, str]]:
    """Return the identifiers typed by hand with their settings, or else one empty pair."""
    names, settings = values.getlist(f"{side}_other"), values.getlist(f"{side}_settings")
    return list(zip_longest(names, settings, fillvalue="")) or [("", "")]


def json_object(text: str, label: str) -> Keys:
    try:
        value = jsontext.loads(text.strip() or "{}")
    except ValueError as error:
        raise SetupError(f"{label}: this is not JSON ({error}).") from None
    if not isinstance(value, dict):
        raise SetupError(f'{label}: this must be a JSON object, such as `{{"a": 2}}`.')
    return value
