"""Reading and checking the `exercise` blocks of a lesson. Needs no database."""

import re
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from playground.jsontext import children, dig, dig_text
from playground.labs.goals import LabId, Step, listed_steps
from playground.protocol import identifier_fault
from playground.setups import fences
from playground.setups.setup import RequestKeys
from playground.setups.validation import Checked, Keys, SetupError, unknown

MAX_CODE = 100_000  # characters, in any one file
FILE_NAME = re.compile(r"(\w[\w.-]{0,60}/){0,4}\w[\w.-]{0,60}", re.ASCII)
MODULE_NAME = re.compile(r"[A-Za-z_]\w{0,60}\.py", re.ASCII)
TAKEN_NAMES = {
    *("checks", "vary", "runner", "numpy", "pytest", "mcp", "mcp_types", "pydantic", "starlette"),
    *("httpx2", "anyio", "jsonschema", "yaml", "jwt", *sys.stdlib_module_names),
}
UNREAD = b"..."  # stands for a file beside the lesson, where its code does not matter

# Given a path as the block has it, returns that file if the course has one.
ReadFile = Callable[[str], bytes | None]


def _code(given: Any, field: ValidationInfo) -> str:
    if given is None or isinstance(given, str):
        return given or ""
    path = dig(given, "file")
    if not isinstance(path, str) or len(given) > 1:
        wanted = "code after a `|`, or a file such as `{file: a.py}`"
        raise SetupError(f"`{field.field_name}` takes {wanted}.")
    assert field.context
    if (data := field.context(path)) is None:
        raise SetupError(f"The file {path} is not in the course.")
    code: str = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if len(code) > MAX_CODE:
        raise SetupError(f"The file {path} is longer than {MAX_CODE:,} characters.")
    return code


Code = Annotated[str, BeforeValidator(_code)]


class Send(RequestKeys):
    """A request to the exercise's server: a step's `send`, or what "Run" sends."""

    version: Literal["2026-07-28", "2025-11-25"] = "2026-07-28"
    headers: dict[str, str] = {}
    answer: Keys | None = None
    action: Literal["decline", "cancel"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.method:
            raise SetupError("A request needs `call`, `read`, `prompt` or `method`.")
        for name in self.client:
            if fault := identifier_fault(name):
                raise SetupError(f"The SDK's client cannot declare `{name}`: {fault}.", "client")
        return self


class ExerciseStep(Step):
    send: Send | None = None


class Stage(NamedTuple):
    """Steps that are judged on the same exchanges: a request's or, with none, the program's."""

    request: Send | None
    steps: list[Step]


class NearMiss(Checked):
    change: dict[str, str] = Field(description="pieces of the solution, and what replaces each")
    says: str = ""


class Block(Checked):
    id: LabId = Field(description="the name under which success and saved code are kept")
    solution: Code = Field(description="code that passes")
    title: str = ""
    starter: Code = ""
    tests: Code = ""
    vary: Code = ""
    file: str = "main.py"
    files: dict[str, Code] = Field({}, max_length=20)
    servers: list[str] = []
    request: Send | None = None  # what "Run" sends at first. With none, it runs the file.
    goal: Annotated[list[ExerciseStep], BeforeValidator(listed_steps)] = []
    hints: list[str] = []
    near_misses: list[NearMiss] = []

    @property
    def is_checked(self) -> bool:
        return bool(self.tests or self.goal)

    @cached_property
    def stages(self) -> list[Stage]:
        stages: list[Stage] = []
        for step in self.goal:
            if step.send or not stages:
                stages.append(Stage(step.send, []))
            stages[-1].steps.append(step)
        return stages

    @field_validator("tests")
    @classmethod
    def _check_tests(cls, tests: str) -> str:
        if tests != UNREAD.decode() and not re.search(r"^(async )?def test_", tests, re.MULTILINE):
            raise SetupError("`tests` has no function whose name starts with `test_`.")
        return tests

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if not MODULE_NAME.fullmatch(self.file):
            raise SetupError("`file` must be a module's name, such as `server.py`.", "file")
        _check_free(self.file, "file")
        for name in self.files:
            if name == self.file:
                raise SetupError(f"`{name}` is the learner's own file.", "files", name)
            is_folder = any(other.startswith(f"{name}/") for other in self.files)
            if is_folder or not FILE_NAME.fullmatch(name):
                raise SetupError(f"`{name}` cannot be the name of a file.", "files", name)
            _check_free(name, "files", name)
        return self

    @model_validator(mode="after")
    def _check_servers(self) -> Self:
        modules = list(filter(MODULE_NAME.fullmatch, [self.file, *self.files]))
        for server in self.servers:
            if server not in modules:
                raise SetupError(unknown("file", server, modules), "servers")
        for key in "request", "goal":
            if getattr(self, key) and not self.servers:
                raise SetupError(f"A `{key}` needs a server to talk to. Add `servers`.", key)
        return self


def _check_free(name: str, *place: str) -> None:
    module = name.partition("/")[0].removesuffix(".py")
    if module in TAKEN_NAMES:
        raise SetupError(f"`{name}` would hide the module `{module}`. Rename it.", *place)


_load = lru_cache(maxsize=256)(fences.load)


def read_block(source: str, read_file: ReadFile = lambda path: UNREAD) -> Block:
    """Raises SetupError."""
    block = Block.from_keys(_load(source), context=read_file)
    if not block.is_checked:
        raise SetupError("It needs `tests` or a `goal`, to check the learner's code by.")
    block.title = block.title or block.id
    if block.file in block.servers and not block.request:
        block.request = Send(method="tools/list")
    return block


def id_in(source: str) -> str:
    return str(_keys_in(source).get("id"))


def paths_in(source: str) -> list[str]:
    """Return the files beside the lesson that a block names."""
    keys = _keys_in(source)
    given = [*keys.values(), *children(keys.get("files"))]
    return [path for each in given if (path := dig_text(each, "file"))]


def _keys_in(source: str) -> Keys:
    """Unchecked, since one faulty block must not stop the lesson's others."""
    try:
        return _load(source)
    except SetupError:
        return {}
