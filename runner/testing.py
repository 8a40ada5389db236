"""An exercise's `tests`: functions named `test_…`, which see the learner's names."""

import ast
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from runner import assertions
from runner.tracebacks import Tracebacks, innermost

Test = Callable[..., Any]


def need_program(tree: ast.Module) -> bool:
    """Say whether a test asks what the learner's file does when it is run as a program."""
    wanted = {argument.arg for node in definitions(tree) for argument in node.args.args}
    return bool(wanted & {"output", "program"})


def collect(tree: ast.Module, path: Path, learners_names: dict[str, Any]) -> list[Test]:
    names = {name: value for name, value in learners_names.items() if not name.startswith("__")}
    names |= {"__name__": path.stem, assertions.FAIL: assertions.fail}
    exec(compile(assertions.Rewriter().visit(tree), path, "exec"), names)
    return [names[node.name] for node in definitions(tree)]


def definitions(tree: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and node.name.startswith("test_")
    ]


def title_of(test: Test) -> str:
    name = test.__name__.removeprefix("test_").replace("_", " ")
    return (inspect.getdoc(test) or name[:1].upper() + name[1:]).partition("\n")[0]


def failure_of(error: BaseException, tracebacks: Tracebacks) -> dict[str, Any]:
    error = innermost(error)
    if isinstance(error, assertions.Failed):
        return {"text": str(error)[:4000], "line": None}
    return tracebacks.describe(error)
