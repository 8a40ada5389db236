"""The form's controls: those that a block is about are in view, and the rest fold away."""

from collections.abc import Collection
from typing import Any

from playground.protocol import OLD_VERSION, VERSION
from playground.setups.catalogue import EXTENSIONS, OFFERED, OFFERS, extension_for
from playground.setups.forms import Values, own_extensions
from playground.setups.setup import CHOICES, HTTP_METHODS, SIDES
from playground.setups.validation import Keys

VERSIONS = {VERSION: VERSION, OLD_VERSION: f"{OLD_VERSION}, with a session", "both": "Both"}
GROUPS = ("auth", "capabilities", "meta", "listen", "version", "follow", "tamper")
EVERY_EXTENSION = {*SIDES, *EXTENSIONS, "client_other", "server_other", "client_requires"}
EVERYTHING = {*GROUPS, *EVERY_EXTENSION}
# Keys whose control sits with another.
_BESIDE = {"fault": "auth", "user": "auth", "server_requires": "server_other"}


def subjects_of(*versions: Keys) -> set[str]:
    """Return what a block's keys, and its solutions' keys, are about: controls and extensions."""
    subjects = set()
    for keys in versions:
        subjects |= {_BESIDE.get(key, key) for key in keys}
        subjects.add(extension_for(keys.get("method") or "tools/call", keys.get("call") or ""))
        for side in SIDES:
            names = keys.get(side) or ()
            subjects |= {name if name in EXTENSIONS else f"{side}_other" for name in names}
    if subjects.isdisjoint([*EXTENSIONS, "client_other", "server_other"]):
        subjects |= EXTENSIONS.keys()
    return subjects


def controls(values: Values, subjects: Collection[str] = ()) -> dict[str, Any]:
    """Return the form's template context."""
    if "raw_body" in values:
        return {"values": values.dict(), "raw": True, "http_methods": HTTP_METHODS}
    version, chosen = values.get("version", VERSION), values.get("request", "")
    return {
        "values": values.dict(),
        "offers": OFFERS,
        "chosen": chosen if chosen in OFFERED else "",
        "shown": _part(values, subjects, shown=True),
        "folded": _part(values, subjects, shown=False),
        "choices": CHOICES | {"version": VERSIONS | {version: VERSIONS.get(version, version)}},
    }


def _part(values: Values, subjects: Collection[str], *, shown: bool) -> dict[str, Any]:
    sides = [_side(values, side, subjects, shown) for side in SIDES]
    part = {
        "sides": [side for side in sides if side["boxes"] or side["own"] or side["may_stop"]],
        "groups": [group for group in GROUPS if (group in subjects) == shown],
    }
    return part if any(part.values()) else {}


def _side(values: Values, side: str, subjects: Collection[str], shown: bool) -> dict[str, Any]:
    boxes = [
        {
            "id": name,
            "label": label,
            "checked": name in values.getlist(side),
            "settings": values.get(f"settings:{name}") if side == "client" else None,
        }
        for name, label in EXTENSIONS.items()
        if (side in subjects and name in subjects) == shown
    ]
    return {
        "name": side,
        "is_rest": not shown and side in subjects,
        "boxes": boxes,
        "own": own_extensions(values, side) if (f"{side}_other" in subjects) == shown else [],
        "may_stop": side == "client" and ("client_requires" in subjects) == shown,
    }
