"""Replacing attributes for a while. `unittest.mock` does it too, but is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getattr_static


@contextmanager
def patched(owner: object, **replacements: object) -> Iterator[None]:
    # Static, so that a class method is not put back bound to one class.
    originals = {name: getattr_static(owner, name, getattr(owner, name)) for name in replacements}
    for name, value in replacements.items():
        setattr(owner, name, value)
    try:
        yield
    finally:
        for name, value in originals.items():
            setattr(owner, name, value)
