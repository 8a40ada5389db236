"""Reading and checking the `exercise` blocks of a lesson. Needs no database."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from markup.document import Exercise
from playground.exercises.server_requests import read_send
from playground.jsontext import dig
from playground.labs.goals import Step, listed_steps, read_step
from playground.setups import fences
from playground.setups.checks import (
    ANY,
    TEXT,
    Keys,
    SetupError,
    Shape,
    check_keys,
    inside,
    unknown,
    with_values,
)

MAX_CODE = 100_000  # characters, in any one file
MAX_FILES = 20
KEYS = {
    **dict.fromkeys(["id", "starter", "solution", "tests", "goal", "vary", "request"], ANY),
    "title": TEXT,
    "file": Shape(str, "a name such as `server.py`"),
    "files": Shape(dict, "a mapping of names to code"),
    "servers": Shape(list, "a list of files, such as `[server.py]`"),
    "hints": Shape(list, "a list of sentences"),
    "near_misses": Shape(list, "a list"),
}
FILE_NAME = re.compile(r"(\w[\w.-]{0,60}/){0,4}\w[\w.-]{0,60}", re.ASCII)
MODULE_NAME = re.compile(r"[A-Za-z_]\w{0,60}\.py", re.ASCII)
TAKEN_NAMES = {
    *("checks", "vary", "runner", "numpy", "pytest", "mcp", "mcp_types", "pydantic", "starlette"),
    *("httpx2", "anyio", "jsonschema", "yaml", "jwt", *sys.stdlib_module_names),
}

Place = tuple[str | int, ...]  # the keys that lead to something in the block


@dataclass(frozen=True)
class Stage:
    """Steps that are judged on the same exchanges: a request's or, with none, the program's."""

    request: dict[str, Any] | None
    steps: list[Step]


@dataclass(frozen=True)
class NearMiss:
    code: str | None  # or else the solution
    change: dict[str, str]
    says: str


@dataclass(frozen=True)
class Block:
    id: str
    title: str
    file: str
    starter: str
    solution: str = ""
    tests: str = ""
    vary: str = ""
    files: dict[str, str] = field(default_factory=dict)
    servers: tuple[str, ...] = ()
    # What "Run" sends at first. With none, it runs the file as a program.
    request: Keys | None = None
    stages: tuple[Stage, ...] = ()
    hints: tuple[str, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()
    paths: dict[str, Place] = field(default_factory=dict)  # the files beside the lesson

    @property
    def is_checked(self) -> bool:
        return bool(self.tests or self.stages)


def read_block(source: str, beside: Mapping[str, str] | None = None) -> Block:
    """Raises SetupError. Without `beside`, code that is in a file reads as empty."""
    return _Reader(_load(source), beside).block()


def read_sound_block(source: str) -> Block | None:
    try:
        return read_block(source)
    except SetupError:
        return None


def lab_of(exercise: Exercise) -> tuple[str, str] | None:
    block = read_sound_block(exercise.source)
    return (block.id, block.title) if block else None


_load = lru_cache(maxsize=256)(fences.load)


class _Reader:
    def __init__(self, keys: Keys, beside: Mapping[str, str] | None) -> None:
        self.keys = with_values(keys)
        self.beside = beside
        self.paths: dict[str, Place] = {}

    def block(self) -> Block:
        keys = self.keys
        check_keys(keys, KEYS)
        if not re.fullmatch(r"[\w.-]{1,64}", str(keys.get("id") or "")):
            message = "It needs an `id` of at most 64 letters, digits, dots and hyphens."
            raise SetupError(message, "id")
        if not keys.get("solution"):
            raise SetupError("It needs a `solution`.", "solution")
        if not keys.get("tests") and not keys.get("goal"):
            raise SetupError("It needs `tests` or a `goal`, to check the learner's code by.")
        file = self._own_file()
        files = self._files(file)
        servers = self._servers([file, *files])
        return Block(
            id=str(keys["id"]),
            title=self.keys.get("title") or str(keys["id"]),
            file=file,
            starter=self._code(keys.get("starter"), "starter"),
            solution=self._code(keys["solution"], "solution"),
            tests=self._tests(),
            vary=self._code(keys.get("vary"), "vary"),
            files=files,
            servers=servers,
            request=self._request(file, servers),
            stages=self._stages(servers),
            hints=self._hints(),
            near_misses=self._near_misses(),
            paths=self.paths,
        )

    def _code(self, given: Any, *place: str | int) -> str:
        if given is None or isinstance(given, str):
            return given or ""
        path = dig(given, "file")
        if not isinstance(path, str) or len(given) > 1:
            message = f"`{place[-1]}` must be code after a `|`, or a file such as `{{file: a.py}}`."
            raise SetupError(message, *place)
        self.paths[path] = place
        if self.beside is None:
            return ""
        if path not in self.beside:
            raise SetupError(f"The file {path} is not in the course.", *place)
        if len(self.beside[path]) > MAX_CODE:
            raise SetupError(f"The file {path} is longer than {MAX_CODE:,} characters.", *place)
        return self.beside[path]

    def _tests(self) -> str:
        given = self.keys.get("tests")
        tests = self._code(given, "tests")
        is_known = isinstance(given, str) or (given and self.beside is not None)
        if is_known and not re.search(r"^(async )?def test_", tests, re.MULTILINE):
            raise SetupError("`tests` has no function whose name starts with `test_`.", "tests")
        return tests

    def _own_file(self) -> str:
        name = self.keys.get("file") or "main.py"
        if not MODULE_NAME.fullmatch(name):
            raise SetupError("`file` must be a module's name, such as `server.py`.", "file")
        _check_free(name, "file")
        return name

    def _files(self, own: str) -> dict[str, str]:
        files = self.keys.get("files", {})
        if len(files) > MAX_FILES:
            raise SetupError(f"An exercise can have at most {MAX_FILES} `files`.", "files")
        for name in files:
            if name == own:
                raise SetupError(f"`{name}` is the learner's own file.", "files", name)
            if not FILE_NAME.fullmatch(name) or any(f.startswith(f"{name}/") for f in files):
                raise SetupError(f"`{name}` cannot be the name of a file.", "files", name)
            _check_free(name, "files", name)
        return {name: self._code(given, "files", name) for name, given in files.items()}

    def _servers(self, files: list[str]) -> tuple[str, ...]:
        servers = self.keys.get("servers", [])
        modules = [name for name in files if MODULE_NAME.fullmatch(name)]
        for server in servers:
            if server not in modules:
                raise SetupError(unknown("file", str(server), modules), "servers")
        return tuple(servers)

    def _request(self, own: str, servers: tuple[str, ...]) -> Keys | None:
        request = self.keys.get("request")
        if request is None:
            return {"method": "tools/list", "to": own} if own in servers else None
        with inside("request"):
            read_send(request, servers)
        return request

    def _stages(self, servers: tuple[str, ...]) -> tuple[Stage, ...]:
        if not self.keys.get("goal"):
            return ()
        if not servers:
            raise SetupError("A `goal` is judged on messages to a server. Add `servers`.", "goal")
        stages: list[Stage] = []
        for index, data in enumerate(listed_steps(self.keys["goal"])):
            with inside("goal", index):
                step = _read_step(data)
            if "send" in data:
                with inside("goal", index, "send"):
                    stages.append(Stage(read_send(data["send"], servers), []))
            elif not stages:
                stages.append(Stage(None, []))
            stages[-1].steps.append(step)
        return tuple(stages)

    def _hints(self) -> tuple[str, ...]:
        hints = self.keys.get("hints", [])
        for index, hint in enumerate(hints):
            if not isinstance(hint, str):
                message = "A hint must be text. Put it in quotes if it has a colon."
                raise SetupError(message, "hints", index)
        return tuple(hints)

    def _near_misses(self) -> tuple[NearMiss, ...]:
        listed = self.keys.get("near_misses", [])
        return tuple(self._near_miss(data, "near_misses", n) for n, data in enumerate(listed))

    def _near_miss(self, data: Any, *place: str | int) -> NearMiss:
        if not isinstance(data, dict) or not (data.get("code") or data.get("change")):
            raise SetupError("A near miss needs `change` or `code`.", *place)
        with inside(*place):
            check_keys(data, dict.fromkeys(["change", "code", "says"], ANY), "key of a near miss")
        change = data.get("change", {})
        if not isinstance(change, dict) or not all(isinstance(new, str) for new in change.values()):
            message = "`change` must map text in the solution to other text. Put both in quotes."
            raise SetupError(message, *place, "change")
        code = self._code(data["code"], *place, "code") if "code" in data else None
        return NearMiss(code, change, str(data.get("says", "")))


def _read_step(data: Any) -> Step:
    for key in "solution", "near_misses":
        if isinstance(data, dict) and key in data:
            raise SetupError(f"In an exercise, `{key}` belongs beside `goal`, not in a step.", key)
    return read_step(data, send=ANY)


def _check_free(name: str, *place: str) -> None:
    module = name.partition("/")[0].removesuffix(".py")
    if module in TAKEN_NAMES:
        raise SetupError(f"`{name}` would hide the module `{module}`. Rename it.", *place)
