"""The YAML at the top of a lesson. Keys that Parley does not know stay in the source, unread."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import yaml

from markup import yaml_nodes
from markup.document import FrontMatter, Problem, QuizRules
from markup.limits import MAX_FRONT_MATTER
from markup.source import Unreadable, normalise
from markup.yaml_nodes import Readers, compose, key_name, line_of, listed, read_keys, word

# A lesson may also open with a rule, so the first line inside has to look like `key:`.
OPENING = re.compile(
    r"\s*+(?<![ \t])---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[ \t]*[\w\"'][\w \"'.-]*:|\{|---))"
)
CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.M)


@dataclass
class Head:
    """A lesson cut after its front matter. `lines` says where each key stands."""

    body: str
    body_line: int = 1
    front: FrontMatter = field(default_factory=FrontMatter)
    lines: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # Keys that look meant for a quiz. In a lesson without questions they are another tool's.
    strays: list[Problem] = field(default_factory=list)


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
        if closing.start() > MAX_FRONT_MATTER:
            raise Unreadable(1, f"The front matter is longer than {MAX_FRONT_MATTER:,} characters.")
        # Empty lines stand for the opening, so that each node has its line in the file.
        above = "\n" * opening[0].count("\n")
        root = compose(above + source[opening.end() : closing.start()], FRONT_KEYS)
    except Unreadable as error:
        head.problems.append(Problem(error.line, error.message))
        return head
    if isinstance(root, yaml.ScalarNode):
        return Head(source)  # a rule and a heading after all
    if isinstance(root, yaml.MappingNode):
        values = read_keys(root, FRONT_KEYS, head.problems)
        quiz = values.pop("quiz", yaml.MappingNode("", []))
        head.lines = {key_name(key): line_of(key) for key, _ in quiz.value + root.value}
        lang = _language(values.pop("lang", None), head.problems)
        head.front = FrontMatter(**values, lang=lang, quiz=_quiz_rules(quiz, head.problems))
        head.strays = [stray for key, value in root.value if (stray := _stray(key, value))]
    return head


def _stray(key: yaml.Node, value: yaml.Node) -> Problem | None:
    name, line = key_name(key), line_of(key)
    if name in FRONT_KEYS:
        return None
    inner = re.sub(r"^quiz[._]", "", name)
    if near := get_close_matches(inner, [*ONLY_FOR_QUIZZES, *OTHER_NAMES], 1, 0.85):
        meant = OTHER_NAMES.get(near[0], near[0])
        return Problem(line, f"`{name}` has no effect here. Indent `{meant}` under `quiz:`.")
    below = value.value if isinstance(value, yaml.MappingNode) else []
    if any(key_name(each) in ONLY_FOR_QUIZZES for each, _ in below):
        return Problem(line, f"There is no setting `{name}`. Did you mean `quiz`?")
    if near := get_close_matches(name, ["quiz", "require"], 1, 0.8):
        return Problem(line, f"There is no setting `{name}`. Did you mean `{near[0]}`?")
    return None


def _language(node: yaml.Node | None, problems: list[Problem]) -> str:
    """Other tools have a `lang` of their own, so a wrong one stops nothing."""
    if node is None:
        return ""
    try:
        return yaml_nodes.language(node)
    except ValueError as error:
        message = f"`lang` has no effect unless it is {error}."
        problems.append(Problem(line_of(node), message, error=False))
        return ""


def _quiz_rules(node: yaml.MappingNode, problems: list[Problem]) -> QuizRules:
    readers = {**QUIZ_KEYS, **dict.fromkeys(MKDOCS_QUIZ_KEYS, word)}
    values = read_keys(node, readers, problems, strict=True)
    values.setdefault("shuffle", values.pop("shuffle_answers", True))
    return QuizRules(**{name: values[name] for name in values.keys() & QUIZ_KEYS})


def _count(node: yaml.Node) -> int:
    if not re.fullmatch("[1-9][0-9]{0,3}", word(node)):
        raise ValueError("a whole number from 1 to 9999")
    return int(word(node))


def _require(node: yaml.Node) -> tuple[str, ...]:
    names = [name.strip() for item in listed(node) for name in word(item).split(",")]
    if not set(names) <= {"quiz", "labs"}:
        raise ValueError("quiz, labs or [quiz, labs]")
    return tuple(dict.fromkeys(names))


def _draw(node: yaml.Node) -> int | dict[str, int]:
    try:
        if isinstance(node, yaml.MappingNode) and node.value:
            return {yaml_nodes.text(heading): _count(count) for heading, count in node.value}
        return _count(node)
    except ValueError:
        raise ValueError("a number of questions, or one for each second-level heading") from None


def _show_key(node: yaml.Node) -> str:
    if word(node) not in ("finished", "released", "never"):
        raise ValueError("finished, released or never")
    return word(node)


def _weight(node: yaml.Node) -> float:
    match = re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]{1,4})?) ?%?", word(node))
    if not match:
        raise ValueError("the quiz's share of the grade, such as 30")
    return float(match[1])


def _settings(node: yaml.Node) -> yaml.MappingNode:
    if not isinstance(node, yaml.MappingNode):
        raise ValueError("a set of settings, such as {pass_mark: 80, attempts: 2}")
    return node


FRONT_KEYS: Readers = {
    "title": yaml_nodes.text,
    "id": yaml_nodes.text,
    "topic": yaml_nodes.text,
    "lang": lambda node: node,  # for `_language`
    "draft": yaml_nodes.boolean,
    "require": _require,
    "quiz": _settings,
}
QUIZ_KEYS: Readers = {
    "pass_mark": yaml_nodes.percent,
    "attempts": _count,
    "minutes": _count,
    "shuffle": yaml_nodes.boolean,
    "shuffle_answers": yaml_nodes.boolean,
    "draw": _draw,
    "show_key": _show_key,
    "weight": _weight,
}
# Other tools order their pages by a `weight`.
ONLY_FOR_QUIZZES = [name for name in QUIZ_KEYS if name != "weight"]
OTHER_NAMES = {"time_limit": "minutes", "max_attempts": "attempts", "passing_score": "pass_mark"}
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
