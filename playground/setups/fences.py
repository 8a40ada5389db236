"""The YAML of a lesson's `playground` and `exercise` fences, and the line of a fault in it."""

from collections.abc import Sequence
from typing import Any

import yaml

from markup.document import Activity
from playground import jsontext
from playground.setups.validation import Keys, SetupError

MAX_LENGTH = 20_000


class _Loader(yaml.SafeLoader):
    """YAML that is also JSON: a version is not a date, keys are text, and none is repeated."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark
            raise yaml.MarkedYAMLError(problem="aliases are not allowed", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                problem = "each key must be plain text, and given once"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=deep)
        return mapping


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load(source: str) -> Keys:
    """Raises SetupError."""
    if len(source) > MAX_LENGTH:
        raise SetupError(f"It is longer than {MAX_LENGTH:,} characters.")
    try:
        keys = yaml.load(source, _Loader)
        jsontext.check(keys)
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = mark.line + 1 if mark else 0
        raise SetupError(f"This is not valid YAML: {cause}.", line=line) from error
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise SetupError("It holds a value that JSON cannot, or is nested too deeply.") from error
    if not isinstance(keys, dict | None):
        raise SetupError("It must be made of `key: value` lines, such as `call: add`.")
    return keys or {}


def line_of(fence: Activity, error: SetupError) -> int:
    """Return the lesson's line that an error is about."""
    return fence.line + (error.line or _line_of_key(fence.source, error.path))


def _line_of_key(source: str, path: Sequence[str | int]) -> int:
    """Return the line, from 1, of the deepest key on the path that the source has."""
    line, node = 0, yaml.compose(source, _Loader) if path else None
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line + 1
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    line, node = key.start_mark.line + 1, value
    return line
