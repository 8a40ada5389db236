"""What each process remembers of published content. Rights and times are decided outside it.

Nothing is ever invalidated: a key names all that its value depends on, and old keys fall out.
Values are kept pickled, so their size is known and no request can change what another reads.
"""

import hashlib
import pickle
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache
from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from courses.models import Course

MAX_BYTES = 16 * 2**20
BYTES_PER_KEY = 300

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_kept: LRUCache[bytes, bytes] = LRUCache(MAX_BYTES, lambda value: BYTES_PER_KEY + len(value))
_lock = threading.Lock()


def per_version(
    read: Callable[Concatenate[Course, Arguments], Value],
) -> Callable[Concatenate[Course, Arguments], Value]:
    """Run `read(course, ...)` once for each version of the course. It may read only `Content`.

    The version is the one that `course` was fetched with, so fetch it again after a change.
    Every language shares the result, so a `read` that translates takes the language as an argument.
    """

    @wraps(read)
    def cached(course: Course, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        key = _key(read.__module__, read.__qualname__, course.pk, course.version.int, args, kwargs)
        value: Value
        try:
            value = _recall(key)
        except KeyError:
            value = read(course, *args, **kwargs)
            # What was read during a change belongs to no one version.
            if Course.objects.filter(pk=course.pk, version=course.version).exists():
                _keep(key, value)
        return value

    return cached


def rendered_once(render: Callable[Arguments, str]) -> Callable[Arguments, SafeString]:
    """Once for each language and arguments: plain data, and all that the safe HTML depends on."""

    @wraps(render)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> SafeString:
        key = _key(render.__module__, render.__qualname__, get_language(), args, kwargs)
        try:
            return SafeString(_recall(key))
        except KeyError:
            html = render(*args, **kwargs)
        if not settings.DEBUG:  # where templates are being edited
            _keep(key, html)
        return SafeString(html)

    return cached


@rendered_once
def fragment(template: str, context: dict[str, Any]) -> str:
    return render_to_string(template, context)


def _key(*parts: object) -> bytes:
    return hashlib.sha256(pickle.dumps(parts)).digest()


def _recall(key: bytes) -> Any:
    with _lock:
        pickled = _kept[key]
    return pickle.loads(pickled)


def _keep(key: bytes, value: object) -> None:
    pickled = pickle.dumps(value)
    if len(pickled) < MAX_BYTES // 2:
        with _lock:
            _kept[key] = pickled
