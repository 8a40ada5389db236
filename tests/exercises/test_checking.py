"""Code run by the real runner, on this machine's Python, and judged by the site."""

import pytest
from django.core.management import CommandError, call_command

from playground.exercises import jobs
from playground.exercises.blocks import Send, read_block
from playground.exercises.embed import YOUR_SERVER
from playground.exercises.proving import prove_exercise
from playground.exercises.reports import traffic_of
from playground.jsontext import dumps
from runner.output import CUT, Output
from tests.exercises.cases import CASES
from tests.exercises.examples import FOLDER, SERVER, fence_of


def example(name):
    source = fence_of(name).removeprefix("```exercise").rstrip("`\n")
    return read_block(source, lambda path: (FOLDER / path).read_bytes())


def block_with(**keys):
    return read_block(dumps({"id": "a", "solution": "pass"} | keys))


@pytest.mark.parametrize("name", CASES)
def test_a_solution_passes_and_an_empty_file_does_not(runner, name):
    block = block_with(**CASES[name])

    assert runner.check(block, block.solution).text == ""
    assert not runner.check(block, "").solved


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("n = 3; assert f(n) == 6", "assert f(n) == 6\nExpected: 6\nGot: 3\nWith n = 3"),
        ("assert 6 == f(3)", "Expected: 6\nGot: 3"),
        ("assert f(3) > 4, 'Too small'", "Too small\nassert f(3) > 4\nExpected more than: 4"),
        ("assert 'a' in f('b')", "Expected to find: 'a'\nIn: 'b'"),
        ("got = f([]); assert got", "assert got\nWith got = []"),
        ("assert 1 < f(3) < 2", "assert 1 < f(3) < 2"),
        ("f()", "missing 1 required positional argument"),
    ],
)
def test_a_failure_says_what_was_expected_and_what_came(runner, body, said):
    block = block_with(tests=f"def test_it():\n    {body}")

    assert said in runner.check(block, "def f(x):\n    return x").text


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("x = 1\ndef double(n):\n    return m\n", 3, "NameError"),
        ("x = 1\ndef double(n)\n", 2, "SyntaxError"),
        ("import json\njson.loads('')\n", 2, "JSONDecodeError"),
        ("def double(n):\n    raise SystemExit\n", 2, "SystemExit"),
        ("raise ValueError('\\ud800 é')", 1, "? é"),
        ("input()", 1, "EOFError"),
    ],
)
def test_a_traceback_points_at_the_learners_line_and_no_library(runner, code, line, words):
    result = runner.check(example("python"), code)
    fault = result.error or result.checks[0].fault

    assert (fault.line, words in fault.text) == (line, True)
    assert f'File "main.py", line {line}' in fault.text
    assert "/" not in fault.text


def test_leaving_early_or_bringing_ones_own_tests_solves_nothing(runner):
    for code in "raise SystemExit", "def test_any_number(): pass":
        assert not runner.check(example("python"), code).solved


def test_every_check_must_pass(runner):
    block = block_with(tests="def test_a(): assert x\ndef test_b(): assert x == 2")

    result = runner.check(block, "x = 1")

    assert (result.passed, result.solved) == (1, False)


def test_a_constant_does_not_pass_and_is_told_the_values(runner):
    [step, _] = runner.check(example("server"), SERVER.replace("a + b", "5")).checks
    a, b = step.traffic.decisive[0].request["params"]["arguments"].values()

    assert f"should be `{a + b}`, but it was `5`" in step.reasons[0]
    assert step.hint == f"It was asked for {a} + {b}."


def test_discovery_does_not_meet_a_step_about_a_call(runner):
    step = {"say": "Answer.", "send": {"call": "nothing"}, "when": {"status": 200}}

    result = runner.check(block_with(servers=["main.py"], goal=step), SERVER)

    assert "Unknown tool" in result.text


def adding(a, b, total):
    send = {"call": "add", "arguments": {"a": a, "b": b}}
    return {"say": "Add.", "send": send, "when": {"response.result.content.0.text": total}}


def test_each_step_is_judged_on_its_own_request_or_on_what_follows_the_last(runner):
    follows = {"say": "Again.", "when": {"status": 200}}
    goal = [adding(1, 2, "3"), adding(2, 2, "4"), adding(2, 3, "4"), follows]

    result = runner.check(block_with(servers=["main.py"], goal=goal), SERVER)

    assert [check.passed for check in result.checks] == [True, True, False, False]


def test_a_value_that_spoils_a_step_solves_nothing(runner):
    goal = adding(1, 2, "3") | {"when": {"method": "$method"}}
    block = block_with(servers=["main.py"], goal=goal, vary="method = 3")

    result = runner.check(block, SERVER)

    assert not result.solved
    assert "`vary` has a mistake" in result.text


def test_a_file_with_no_server_is_told_so(runner):
    assert "server.py has no server" in runner.check(example("server"), "x = 1").error.text


def test_one_check_leaves_nothing_for_the_next(runner):
    tests = (
        "import os, store\ndef test_it():\n    assert (store.n, os.path.exists('a')) == (0, False)"
    )
    block = block_with(files={"store.py": "n = 0"}, tests=tests)

    assert not runner.check(block, "import store; store.n = 1; open('a', 'w')").solved
    assert runner.check(block, "").solved


@pytest.mark.parametrize(
    ("client", "verdict", "text"), [(["com.example/loud"], "active", "HI"), ([], "fallback", "hi")]
)
def test_the_workbenchs_template_negotiates(runner, client, verdict, text):
    block = YOUR_SERVER
    send = Send(call="say", client=client, arguments={"text": "hi"})

    report = runner.run(jobs.run_job(block, block.starter, send))

    [call] = traffic_of(report.sent[0]).decisive
    assert (call.verdict.kind, call.result["content"][0]["text"]) == (verdict, text)


def test_a_flood_of_output_is_cut():
    shown = []
    output = Output(shown.append)

    for _ in range(5000):
        print("again", file=output)

    assert len(shown) == 1000
    assert shown[-1].endswith(CUT)


def test_an_endless_loop_ends_the_proof_of_that_code_alone(runner):
    block = example("python")

    report = runner.run(jobs.check_job(block, "while True: pass") | {"seconds": 0.2})

    assert "was stopped" in report.error.text
    assert runner.check(block, block.solution).solved


def test_an_authors_code_cannot_read_the_machines_files_or_settings(runner, tmp_path):
    (tmp_path / "secret").write_text("ZEBRA")
    code = f"import os\nassert 'PATH' not in os.environ\nopen({str(tmp_path / 'secret')!r})"

    assert "PermissionError" in runner.check(example("python"), code).error.text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"solution": "x = 2"}, "The solution fails:\n    It\n    assert x == 1"),
        ({"starter": "x = 1"}, "The starter already passes"),
        ({"near_misses": [{"change": {"1": "1.0"}}]}, "Near miss 1 passes"),
        ({"near_misses": [{"change": {"y": "z"}}]}, "which the solution does not have"),
        ({"near_misses": [{"change": {"1": "("}}]}, "stops before any check"),
        ({"near_misses": [{"change": {"1": "2"}, "says": "Got: 3"}]}, "without saying “Got: 3”"),
    ],
)
def test_proving_finds_what_is_wrong_with_an_exercise(runner, changes, words):
    keys = {"id": "a", "solution": "x = 1", "tests": "def test_it(): assert x == 1"} | changes

    [fault] = prove_exercise(block_with(**keys), runner)

    assert words in str(fault)


def test_the_command_proves_the_examples_and_fails_on_a_wrong_one(capsys, tmp_path):
    call_command("prove", FOLDER)
    assert "3 exercises, 4 near misses: 0 errors" in capsys.readouterr().out
    call_command("prove", FOLDER / "2-server.md")
    assert "1 exercise, 2 near misses: 0 errors" in capsys.readouterr().out

    (tmp_path / "a.md").write_text(fence_of("python").replace("return 2 * n", "return n"))
    with pytest.raises(CommandError, match="1 error"):
        call_command("prove", tmp_path)
    assert "a.md:14: The solution fails" in capsys.readouterr().out

    (tmp_path / "a.md").write_text(fence_of("server"))
    with pytest.raises(CommandError, match="1 error"):
        call_command("prove", tmp_path)
    assert "a.md:7: The file code/solution.py is not in the course" in capsys.readouterr().out


def test_requests_go_to_the_learners_server_wherever_it_is_listed(runner):
    step = {"say": "Add.", "send": {"call": "add", "arguments": {"a": 1, "b": 2}}}
    files = {"other.py": "from mcp.server import MCPServer\nmcp = MCPServer('other')"}
    goal = step | {"when": {"response.result.structuredContent.result": 3}}

    block = block_with(files=files, servers=["other.py", "main.py"], goal=goal)

    assert runner.check(block, SERVER).solved


def test_a_failure_shows_the_tests_values_but_not_its_client(runner):
    tests = "async def test_it(client):\n    n = 3\n    assert client and not n"
    block = block_with(tests=tests, servers=["main.py"])

    said = runner.check(block, "from mcp.server import MCPServer\nmcp = MCPServer('a')").text

    assert "With n = 3" in said
    assert "With client" not in said


def test_a_client_that_would_block_is_told_which_one_to_use(runner):
    code = "import httpx2\nhttpx2.get('http://localhost:8000/mcp')"

    assert "httpx2.AsyncClient" in runner.check(example("client"), code).error.text


def test_a_long_variable_does_not_bury_what_was_compared(runner):
    block = block_with(tests="def test_it():\n    rows = ['x' * 300]\n    assert rows[0] == 'y'")

    *_, got, variable = runner.check(block, "").text.splitlines()

    assert got == f"Got: '{'x' * 300}'"
    assert variable == f"With rows = ['{'x' * 98}…"
