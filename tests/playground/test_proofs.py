import subprocess
import sys
from pathlib import Path

from tests.playground.player import prove
from tests.playground.test_labs import fenced

LAB = """\
call: add
goal:
  - say: Make 42.
    when: {response.result.structuredContent.result: 42}
    solution: {arguments: {a: 40, b: 2}}
    near_misses:
      - {arguments: {a: 41}}
      - {call: divide, arguments: {a: 84, b: 2}}
  - say: Make 50.
    when: {response.result.structuredContent.result: 50}
    solution: {arguments: {a: 40}}
"""


def test_each_wrong_solution_and_near_miss_is_reported_on_its_line(sandbox):
    (miss_line, miss), (solution_line, solution) = prove(LAB)

    assert (miss_line, solution_line) == (8, 11)
    assert miss.startswith("Near miss 2 of step 1 meets the step.")
    assert solution.endswith("should be `50`, but it was `43`.")


def test_step_needs_no_solution_if_the_send_before_meets_it(sandbox):
    steps = "goal:\n- {say: A., when: {method: server/discover}}\n- {say: B., when: {name: %s}}"

    assert prove(steps % "add") == []
    assert prove(steps % "greet")[0][1].startswith("Step 2 has no solution, and falls short.")


def test_solution_starts_from_what_the_one_before_left(sandbox):
    first = "{say: A., when: {name: divide}, solution: {call: divide, arguments: {b: 1}}}"
    second = "{say: B., when: {name: divide}, solution: {arguments: {b: 2}}}"

    assert prove(f"goal: [{first}, {second}]") == []


def test_sandbox_that_is_down_proves_no_near_miss(settings, tmp_path):
    settings.SANDBOX_URL, settings.SANDBOX_SOCKET = "", tmp_path / "s"

    assert ["not running" in message for _, message in prove(LAB)] == [True] * 4


def test_command_starts_a_sandbox_and_fails_until_the_lab_is_mended(tmp_path):
    def run(source):
        (tmp_path / "sums.md").write_text(f"# Sums\n\n{fenced(source)}")
        command = [Path(sys.executable).with_name("parley"), "prove", "."]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    failed = run(LAB)
    assert failed.returncode == 1
    assert [line.split()[0] for line in failed.stdout.splitlines()] == [
        "sums.md:11:",
        "sums.md:14:",
    ]

    passed = run(LAB.replace("{response", "{name: add, response").replace(": 50", ": 43"))
    assert (passed.returncode, passed.stdout) == (0, "1 lab, 2 steps, 2 near misses: 0 errors.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["sums.md"]
