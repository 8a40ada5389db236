"""The YAML at the top of a lesson. Keys that Parley does not know stay in the source, unread."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import yaml

from markup.document import FrontMatter, Problem, QuizRules
from markup.limits import MAX_FRONT_MATTER, MAX_NESTING

# A lesson may also open with a rule, so the first line inside has to look like `key:`.
OPENING = re.compile(r"---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[ \t]*[\w\"'][\w \"'.-]*:|\{|---))")
CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.M)
# No database stores the first two kinds, and the last stands in for a question's blanks.
UNSTORABLE = re.compile("[\0\ud800-\udfff\ufdd0-\ufdef]")
BOOLEANS = yaml.constructor.SafeConstructor.bool_values


@dataclass
class Head:
    """A lesson cut after its front matter. `lines` says where each key stands."""

    body: str
    body_line: int = 1
    front: FrontMatter = field(default_factory=FrontMatter)
    lines: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def normalise(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return UNSTORABLE.sub("\ufffd", text)


def read_front_matter(source: str) -> FrontMatter:
    """What the front matter says, without rendering. A faulty value reads as its default."""
    return split_front_matter(source).front


def split_front_matter(source: str) -> Head:
    source = normalise(source)
    opening = OPENING.match(source)
    if not opening:
        return Head(source)
    closing = CLOSING.search(source, opening.end())
    if not closing:
        return Head(source, problems=[Problem(1, "The front matter has no closing --- line.")])
    head = Head(source[closing.end() :], source.count("\n", 0, closing.end()) + 1)
    try:
        root = _compose(source[opening.end() : closing.start()])
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        message = f"The front matter is not valid YAML: {cause}. Quote any value with : or # in it."
        head.problems.append(Problem(mark.line + 2 if mark else 2, message))
        return head
    if isinstance(root, yaml.ScalarNode):
        return Head(source)  # a rule and a heading after all
    if isinstance(root, yaml.MappingNode):
        values = _read_keys(root, FRONT_KEYS, head)
        if "quiz" in values:
            values["quiz"] = _quiz_rules(values["quiz"], head)
        head.front = FrontMatter(**values)
    return head


def _compose(text: str) -> yaml.Node | None:
    """Nodes keep their lines and their spelling, and an alias is never expanded."""
    if len(text) > MAX_FRONT_MATTER:
        raise ValueError(f"it is longer than {MAX_FRONT_MATTER:,} characters")
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


def _read_keys(node: yaml.MappingNode, readers: dict[str, Any], head: Head) -> dict[str, Any]:
    values = {}
    for key, value in node.value:
        name = _name(key)
        line = key.start_mark.line + 2
        if name not in readers:
            if near := get_close_matches(name, readers, 1, 0.85):
                message = f"`{name}` has no effect. Did you mean `{near[0]}`?"
                head.problems.append(Problem(line, message, error=readers is QUIZ_KEYS))
            continue
        if name in head.lines:
            head.problems.append(Problem(line, f"`{name}` is given twice. Remove one."))
        head.lines[name] = line
        if value.tag.endswith(":null"):
            continue
        try:
            values[name] = readers[name](value)
        except ValueError as error:
            head.problems.append(Problem(line, f"`{name}` must be {error}."))
    return values


def _name(key: yaml.Node) -> str:
    return re.sub("[ -]", "_", key.value.lower()) if isinstance(key, yaml.ScalarNode) else ""


def _quiz_rules(node: yaml.MappingNode, head: Head) -> QuizRules:
    values = _read_keys(node, QUIZ_KEYS, head)
    for key, _ in node.value:
        if not get_close_matches(_name(key), [*QUIZ_KEYS, *MKDOCS_QUIZ_KEYS], 1, 0.85):
            message = f"`quiz` has no setting `{_name(key)}`. It has pass_mark, attempts, minutes, "
            head.problems.append(Problem(key.start_mark.line + 2, f"{message}shuffle and draw."))
    values.setdefault("shuffle", values.pop("shuffle_answers", True))
    return QuizRules(**values)


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or len(node.value) > 200:
        raise ValueError("text of at most 200 characters")
    return " ".join(normalise(node.value).split())


def _word(node: yaml.Node) -> str:
    return node.value.strip().lower() if isinstance(node, yaml.ScalarNode) else ""


def _boolean(node: yaml.Node) -> bool:
    if _word(node) not in BOOLEANS:
        raise ValueError("true or false")
    return bool(BOOLEANS[_word(node)])


def _count(node: yaml.Node) -> int:
    if not re.fullmatch("[1-9][0-9]{0,3}", _word(node)):
        raise ValueError("a whole number from 1 to 9999")
    return int(_word(node))


def _percent(node: yaml.Node) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?%?", _word(node))
    # 0.8 is far more likely to mean 80% than a mark that every attempt reaches.
    if not match or float(match[1]) > 100 or 0 < float(match[1]) < 1:
        raise ValueError("a percentage from 0 to 100, such as 80")
    return float(match[1])


def _require(node: yaml.Node) -> tuple[str, ...]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    names = [name.strip() for item in items for name in _word(item).split(",")]
    if not set(names) <= {"quiz", "labs"}:
        raise ValueError("quiz, labs or [quiz, labs]")
    return tuple(dict.fromkeys(names))


def _draw(node: yaml.Node) -> int | dict[str, int]:
    try:
        if isinstance(node, yaml.MappingNode) and node.value:
            return {_text(heading): _count(count) for heading, count in node.value}
        return _count(node)
    except ValueError:
        raise ValueError("a number of questions, or one for each second-level heading") from None


def _settings(node: yaml.Node) -> yaml.MappingNode:
    if not isinstance(node, yaml.MappingNode):
        raise ValueError("a set of settings, such as {pass_mark: 80, attempts: 2}")
    return node


FRONT_KEYS = {
    "title": _text,
    "id": _text,
    "topic": _text,
    "draft": _boolean,
    "require": _require,
    "quiz": _settings,
}
QUIZ_KEYS = {
    "pass_mark": _percent,
    "attempts": _count,
    "minutes": _count,
    "shuffle": _boolean,
    "shuffle_answers": _boolean,
    "draw": _draw,
}
# Accepted without effect, so that pages written for mkdocs-quiz work unchanged.
MKDOCS_QUIZ_KEYS = [
    "enabled",
    "auto_number",
    "auto_submit",
    "disable_after_submit",
    "language",
    "progress_sidebar_position",
    "show_correct",
    "show_progress",
]
