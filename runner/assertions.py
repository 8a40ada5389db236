"""Rewrites the `assert`s of an exercise's tests, so that one that fails says what it saw."""

import ast
import sys
from contextlib import AbstractAsyncContextManager
from types import ModuleType
from typing import Any

FAIL = "_fail_assertion"  # the name under which rewritten code finds `fail`
LONGEST_SIDE = 500
LONGEST_VARIABLE = 100  # beside a comparison, whose two sides it must not bury
# What to call the left and the right side of a comparison.
SIDES: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Eq: ("Got", "Expected"),
    ast.Is: ("Got", "Expected"),
    ast.NotEq: ("Got", "Expected anything but"),
    ast.IsNot: ("Got", "Expected anything but"),
    ast.Lt: ("Got", "Expected less than"),
    ast.LtE: ("Got", "Expected at most"),
    ast.Gt: ("Got", "Expected more than"),
    ast.GtE: ("Got", "Expected at least"),
    ast.In: ("Expected to find", "In"),
    ast.NotIn: ("Expected not to find", "In"),
}


class Failed(AssertionError):
    """Its message needs no traceback."""


class Rewriter(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        test, source, seen = node.test, ast.unparse(node.test), {}
        names = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)}
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            sides = test.left, test.comparators[0]
            names -= {side.id for side in sides if isinstance(side, ast.Name)}
            seen = _labels(test)
            test.left, test.comparators[0] = _kept("_left", sides[0]), _kept("_right", sides[1])
        facts = [ast.parse(repr(each), mode="eval").body for each in (source, seen, sorted(names))]
        call = ast.Call(ast.Name(FAIL, ast.Load()), [*facts, node.msg or ast.Constant("")], [])
        for made in (each for fact in facts for each in ast.walk(fact)):
            ast.copy_location(made, node)
        check = ast.If(ast.UnaryOp(ast.Not(), test), [ast.Expr(call)], [])
        return ast.fix_missing_locations(ast.copy_location(check, node))


def _labels(test: ast.Compare) -> dict[str, str]:
    """Name each side's variable, in the order in which to show them."""
    left, right = SIDES[type(test.ops[0])]
    is_backwards = right == "Expected" and isinstance(test.left, ast.Constant)
    if is_backwards:
        return {right: "_left", left: "_right"}
    return {right: "_right", left: "_left"} if left == "Got" else {left: "_left", right: "_right"}


def _kept(name: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(name, ast.Store()), value)


def fail(source: str, seen: dict[str, str], names: list[str], message: object) -> None:
    variables = sys._getframe(1).f_locals
    lines = [str(message)] if message else []
    lines.append(f"assert {source}")
    lines += [f"{label}: {_shown(variables[name], LONGEST_SIDE)}" for label, name in seen.items()]
    longest = LONGEST_VARIABLE if seen else LONGEST_SIDE
    for name in names:
        if name in variables and _is_data(variables[name]):
            lines.append(f"With {name} = {_shown(variables[name], longest)}")
    raise Failed("\n".join(lines))


def _is_data(value: Any) -> bool:
    """Functions, modules and connections tell a learner nothing."""
    return not callable(value) and not isinstance(value, ModuleType | AbstractAsyncContextManager)


def _shown(value: Any, longest: int) -> str:
    text = repr(value)
    return text if len(text) <= longest else f"{text[:longest]}…"
