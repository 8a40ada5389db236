"""Reading JSON that anyone may have typed, and looking into values of unknown shape."""

import json
from typing import Any

# Deeper than the sandbox accepts, so that its refusal can be seen.
MAX_DEPTH = 48

_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_INDENTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=2)


def loads(text: str) -> Any:
    """Parse JSON that can be written out again. Raises ValueError for anything else."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    check(value)
    return value


def check(value: Any) -> None:
    level, depth = [value], 0
    while level := [child for item in level for child in children(item)]:
        if (depth := depth + 1) > MAX_DEPTH:
            raise ValueError("it is nested too deeply")
    dumps(value).encode()


def loads_or_none(text: str) -> Any:
    try:
        return loads(text)
    except ValueError:
        return None


def dumps(value: Any, *, indented: bool = False) -> str:
    return (_INDENTED if indented else _COMPACT).encode(value)


def children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def dig(value: Any, *keys: str) -> Any:
    """Follow keys through objects. Returns None where there is no way on."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def dig_object(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def dig_text(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""
