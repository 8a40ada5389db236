"""The forms that a server asks for, and the learner's answers to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from playground.jsontext import children, dig, dig_object, dig_text, loads_or_none


@dataclass(frozen=True)
class Field:
    name: str  # in the HTML form
    key: str
    schema: dict[str, Any]
    required: bool

    @property
    def label(self) -> str:
        return dig_text(self.schema, "title") or self.key

    @property
    def is_number(self) -> bool:
        return self.schema.get("type") in ("integer", "number")

    def value_in(self, form: Mapping[str, Any]) -> Any:
        """Return the typed value. Text that is no number goes as text, for the server to judge."""
        text = form.get(self.name, "")
        if self.schema.get("type") == "boolean":
            return bool(text)
        if self.is_number:
            number = loads_or_none(text)
            return number if isinstance(number, int | float) else text
        return text


def fields_of(key: str, request: Any) -> list[Field]:
    schema = dig_object(request, "params", "requestedSchema")
    required = children(dig(schema, "required"))
    return [
        Field(f"{key}.{name}", name, dig_object(schema, "properties", name), name in required)
        for name in dig_object(schema, "properties")
    ]


def questions(asked: dict[str, Any]) -> list[tuple[str, list[Field]]]:
    """Return the message and the fields of each input request."""
    return [(dig_text(ask, "params", "message"), fields_of(key, ask)) for key, ask in asked.items()]


def responses(asked: dict[str, Any], form: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `inputResponses` that a submitted form stands for."""
    action = form.get("reply")
    if action in ("decline", "cancel"):
        return {key: {"action": action} for key in asked}

    def content(key: str) -> dict[str, Any]:
        values = {field.key: field.value_in(form) for field in fields_of(key, asked[key])}
        return {name: value for name, value in values.items() if value != ""}

    return {key: {"action": "accept", "content": content(key)} for key in asked}
