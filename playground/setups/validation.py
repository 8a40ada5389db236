"""Checking the keys that someone typed, with errors that lead to the one at fault."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

Keys = dict[str, Any]

# What a value must be, by the type of pydantic's error.
_WANTED = {
    "string_type": "text. Put the value in quotes",
    "bool_type": "true or false",
    "dict_type": "a mapping",
    "list_type": "a list",
    "too_long": "at most {max_length} in number",
    "literal_error": "{expected}",
}


class SetupError(ValueError):
    """`path` leads to the key at fault. Text that is not YAML has a `line` instead."""

    def __init__(self, message: str, *path: str | int, line: int = 0) -> None:
        super().__init__(message)
        self.path = path
        self.line = line


class Checked(BaseModel):
    """Typed keys. One with no value counts as absent, and one with no default has a description."""

    model_config = ConfigDict(strict=True, defer_build=True)

    @classmethod
    def from_keys(cls, keys: Keys, context: object = None) -> Self:
        """Raises SetupError, for the first fault."""
        try:
            return cls.model_validate(keys, context=context)
        except ValidationError as error:
            raise _in_words(error.errors()[0]) from None

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, keys: Any) -> Keys:
        fields = cls.model_fields
        if not isinstance(keys, dict):
            first, second, *_ = fields
            raise SetupError(f"This must be a mapping, with keys such as `{first}` and `{second}`.")
        check_known(keys, fields)
        given = {name: value for name, value in keys.items() if value is not None}
        for name, field in fields.items():
            if field.is_required() and not given.get(name):
                raise SetupError(f"It needs `{name}`: {field.description}.", name)
        return given


def check_known(keys: Keys, known: Collection[str]) -> None:
    for name, value in keys.items():
        if value is not None and name not in known:
            raise SetupError(unknown("key", name, known), name)


def _in_words(fault: ErrorDetails) -> SetupError:
    path, details = fault["loc"], fault.get("ctx", {})
    if isinstance(own := details.get("error"), SetupError):
        return SetupError(str(own), *path, *own.path)
    subject = f"Each of `{path[-2]}`" if isinstance(path[-1], int) else f"`{path[-1]}`"
    if wanted := _WANTED.get(fault["type"]):
        return SetupError(f"{subject} must be {wanted.format(**details)}.", *path)
    return SetupError(f"{subject} is wrong. {fault['msg']}.", *path)


@contextmanager
def inside(*path: str | int) -> Iterator[None]:
    """Put these keys before the path of any error."""
    try:
        yield
    except SetupError as error:
        raise SetupError(str(error), *path, *error.path) from None


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Word the complaint about a name, with the nearest right one or else all of them."""
    options = [option for option in known if option]
    close = difflib.get_close_matches(word[:100], options, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(options)}."
    return f"`{word[:100]}` is not a known {what}. {advice}"
