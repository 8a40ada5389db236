"""Checking the keys that someone typed, with errors that lead to the one at fault."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

Keys = dict[str, Any]


class Shape(NamedTuple):
    """What a key's value must be, for Python and in words."""

    types: type | tuple[type, ...]
    wording: str


TEXT = Shape(str, "text")
FLAG = Shape(bool, "true or false")
MAPPING = Shape(dict, "a mapping")
ANY = Shape(object, "anything")  # checked where it is read


class SetupError(ValueError):
    """`path` leads to the key at fault. Text that is not YAML has a `line` instead."""

    def __init__(self, message: str, *path: str | int, line: int = 0) -> None:
        super().__init__(message)
        self.path = path
        self.line = line


@contextmanager
def inside(*path: str | int) -> Iterator[None]:
    """Put these keys before the path of any error."""
    try:
        yield
    except SetupError as error:
        raise SetupError(str(error), *path, *error.path) from None


def check_keys(keys: Keys, shapes: Mapping[str, Shape], what: str = "key") -> None:
    for key, value in keys.items():
        if key not in shapes:
            raise SetupError(unknown(what, key, shapes), key)
        if not isinstance(value, shapes[key].types):
            raise SetupError(f"`{key}` must be {shapes[key].wording}.", key)


def with_values(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value is not None}


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Word the complaint about a name, with the nearest right one or else all of them."""
    options = [option for option in known if option]
    close = difflib.get_close_matches(word[:100], options, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(options)}."
    return f"`{word[:100]}` is not a known {what}. {advice}"
