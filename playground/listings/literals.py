"""JSON values as source code. All that a learner typed enters a listing through here."""

from dataclasses import dataclass
from typing import Any

from playground.jsontext import dumps

WIDTH = 60


class Variable(str):
    """A name in the listing, which is not to be quoted."""


@dataclass(frozen=True)
class Style:
    indent: str
    constants: dict[bool | None, str]

    def write(self, value: Any, depth: int = 0) -> str:
        """Return a literal, whose later lines are indented as deep as its first."""
        if isinstance(value, Variable):
            return value
        if value is None or isinstance(value, bool):
            return self.constants[value]
        if isinstance(value, dict):
            opening, closing = "{", "}"
            parts = [f"{dumps(key)}: {self.write(item, depth + 1)}" for key, item in value.items()]
        elif isinstance(value, list):
            opening, closing = "[", "]"
            parts = [self.write(item, depth + 1) for item in value]
        else:
            return dumps(value)
        if len(line := ", ".join(parts)) <= WIDTH and "\n" not in line:
            return opening + line + closing
        margin = self.indent * depth
        lines = "".join(f"{margin}{self.indent}{part},\n" for part in parts)
        return f"{opening}\n{lines}{margin}{closing}"


PYTHON = Style("    ", {True: "True", False: "False", None: "None"})
TYPESCRIPT = Style("  ", {True: "true", False: "false", None: "null"})
