"""The values that an exercise's `vary` picks for one check, and `$name` that stands for them."""

import json
import re
from typing import Any

PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def plain_values(names: dict[str, Any]) -> dict[str, Any]:
    """Return the public names whose values JSON can hold."""
    values = {}
    for name, value in names.items():
        try:
            if not name.startswith("_"):
                values[name] = json.loads(json.dumps(value, allow_nan=False))
        except (TypeError, ValueError):
            continue
    return values


def fill(template: Any, values: dict[str, Any]) -> Any:
    """Put values in. A text that is only `$name` becomes the value itself, of whatever type."""
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template

    def value_of(found: re.Match[str]) -> Any:
        return values.get(found[1] or found[2], found[0])

    if whole := PLACEHOLDER.fullmatch(template):
        return value_of(whole)
    return PLACEHOLDER.sub(lambda found: str(value_of(found)), template)
