"""YAML settings as people type them, in a lesson's front matter or in course.yml.

They are read as nodes, which keep their lines and their spelling. So an alias is never expanded,
and a tag such as MkDocs's !!python/name does nothing.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import yaml

from markup.document import Problem
from markup.source import Unreadable, normalise

# Each reads a value, or raises a ValueError that says what it must be.
Readers = Mapping[str, Callable[[yaml.Node], Any]]

BOOLEANS = yaml.constructor.SafeConstructor.bool_values
# A value that is meant as text but needs quotes, as in `title: MCP: a tour` or `title: [WIP] MCP`.
UNQUOTED = re.compile(
    r"""^([\w -]++:\ ++)
    (?!\{|\[[^\]\n]*+$|(?:\[.*\]|".*"|'.*')\ *+(?:\#.*)?$)
    ((?:[`*@%\["']|(?:(?!\ \#).)*?:(?:\ |$)).*)""",
    re.M | re.X,
)


def compose(source: str, keys: Iterable[str] = ()) -> yaml.Node | None:
    """Forgive tabs, missing quotes, and a missing space after any of the `keys`."""
    source = source.expandtabs(2).replace("\xa0", " ")
    for key in keys:
        source = re.sub(rf"(?im)^({key}:)(?=\S)", r"\1 ", source)
    node: yaml.Node | None
    try:
        try:
            node = yaml.compose(source, yaml.SafeLoader)
        except yaml.YAMLError:
            quoted = UNQUOTED.sub(lambda m: m[1] + json.dumps(m[2], ensure_ascii=False), source)
            node = yaml.compose(quoted, yaml.SafeLoader)
    except RecursionError:
        raise Unreadable(1, "These settings are nested too deeply.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        advice = "Indent evenly with spaces, close each bracket, and quote text that has symbols."
        message = f"This is not valid YAML: {cause}. {advice}"
        raise Unreadable(mark.line + 1 if mark else 1, message) from None
    return node


def mapping(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def listed(node: yaml.Node | None) -> list[yaml.Node]:
    """One value stands for a list of one."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node] if node else []


def text_of(node: yaml.Node | None) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else ""


def key_name(key: yaml.Node) -> str:
    return re.sub("[ -]", "_", word(key))


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def read_keys(
    node: yaml.Node, readers: Readers, problems: list[Problem], *, strict: bool = False
) -> dict[str, Any]:
    """The values of a mapping. Unless `strict`, an unknown key is at most a warning."""
    values, seen = {}, set()
    for key, value in node.value:
        name, line = key_name(key), line_of(key)
        if name not in readers:
            near = get_close_matches(name, readers, 1, 0.8) if len(name) > 3 else []
            if near or strict:
                advice = f"Did you mean `{near[0]}`?" if near else "Remove it."
                problems.append(Problem(line, f"There is no setting `{name}`. {advice}", strict))
        elif name in seen:
            problems.append(Problem(line, f"`{name}` is given twice. Remove one."))
        elif not value.tag.endswith(":null"):
            try:
                values[name] = readers[name](value)
            except ValueError as error:
                problems.append(Problem(line, f"`{name}` must be {error}."))
        seen.add(name)
    return values


def text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or len(node.value) > 200:
        raise ValueError("text of at most 200 characters, in quotes if it has brackets")
    return " ".join(normalise(node.value).split())


def word(node: yaml.Node) -> str:
    return text_of(node).strip().lower()


def boolean(node: yaml.Node) -> bool:
    if word(node) not in BOOLEANS:
        raise ValueError("true or false")
    return bool(BOOLEANS[word(node)])


def language(node: yaml.Node) -> str:
    tag = text(node).replace("_", "-")
    if len(tag) > 35 or not re.fullmatch("[a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{2,8})*", tag):
        raise ValueError("a language's tag, such as ar or pt-BR")
    return tag


def percent(node: yaml.Node) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?%?", word(node))
    # 0.8 is far more likely to mean 80% than a mark that every attempt reaches.
    if not match or float(match[1]) > 100 or 0 < float(match[1]) < 1:
        raise ValueError("a percentage from 0 to 100, such as 80")
    return float(match[1])
