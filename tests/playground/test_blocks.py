import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markup.document import Playground
from playground.activities import check_activities, lab_titles
from playground.exchanges import Outcome
from playground.labs.blocks import Try, read_block
from playground.labs.goals import STARTS
from playground.setups import forms
from playground.setups.catalogue import SCENARIOS
from playground.setups.setup import Setup
from tests.playground.player import play, prove

DOCS = (Path(__file__).parents[2] / "docs/playground.md").read_text(encoding="utf-8")
LAB = "goal:\n  - say: Fail.\n    when: {status: 400}\n"


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("call: add\nclinet: []", 12, "Did you mean `client`?"),
        ("call: add\ntitel: Add", 12, "Did you mean `title`?"),
        ("senario: tasks", 11, "Did you mean `scenario`?"),
        (LAB.replace("goal", "steps"), 11, "Use one of: title, id, goal, scenario, call"),
        ("call: add\nread: x", 12, "not both"),
        ("call: add\ncall: greet", 12, "given once"),
        ("call: add\nclient: [a\nserver: []", 13, "not valid YAML"),
        ("client: a/b", 11, "list of identifiers"),
        ("client: {a/b: 3}", 11, "settings of `a/b`"),
        ("server: [tasks]", 11, "no prefix"),
        (
            "server: [io.modelcontextprotocol/task]",
            11,
            "Did you mean `io.modelcontextprotocol/tasks`",
        ),
        ("\nscenario: task", 12, "Did you mean `tasks`?"),
        ("auth: yes", 11, "Use one of: none, client-credentials"),
        ("add", 10, "`key: value`"),
        ("a: &a [1]\nb: *a", 12, "aliases"),
        ("arguments: {a: .nan}", 10, "JSON"),
        ("arguments: {a: !!binary aGk=}", 10, "JSON"),
        ("arguments: " + "[" * 5000, 10, "nested"),
        ("#" * 20_001, 10, "longer than 20,000"),
        ("goal: []", 11, "1 to 20 steps"),
        ("goal: Make it work", 11, "`say` and `when`"),
        ("goal:\n  - when: {status: 1}", 12, "needs `say`"),
        (LAB + "  - say: Go.\n    when:\n      respones.x: 1", 16, "Did you mean `response`?"),
        ("goal:\n  say: Go.\n  when: {verdict: activ}", 13, "Did you mean `active`?"),
        ("goal:\n  say: Go.\n  when: {status: '400'}", 13, "can never be"),
        ("goal:\n  say: Go.\n  when: {events: {at_least: x}}", 13, "`at_least` cannot take"),
        (LAB + "    solution:\n      cal: add", 15, "Did you mean `call`?"),
        (LAB + "    solution: {action: refuse}", 14, "must be 'accept', 'decline' or 'cancel'"),
        (LAB + "    solution: {answer: Ada}", 14, "`answer` must be a mapping"),
        (LAB + "    near_misses: {call: add}", 14, "must be a list"),
        (LAB + "    near_misses:\n      - {}\n      - cal: add", 16, "Did you mean `call`?"),
        (LAB + "    near_misses:\n      - add", 15, "Each of `near_misses` must be a mapping"),
        (LAB + "    may_fail: 1", 14, "true or false"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_fault_is_reported_with_its_line(source, line, words):
    [problem] = check_activities([Playground(source, 10)])

    assert (problem.line, problem.error) == (line, True)
    assert words in problem.message


WORDS = "call client server goal say when raw body id scenario solution near_misses not status"
WORDS += " !!int !!set 1 ~"
PIECES = st.sampled_from([*WORDS.split(), *"[]{},*&?\0", ": ", "- ", "\n", "\n  ", " "])


def setup_of(source):
    return Setup.from_keys(read_block(source).keys)


@given(st.lists(PIECES, max_size=14).map("".join))
def test_any_text_is_read_or_reported(source):
    assert check_activities([Playground(source, 1)]) or forms.values_of(setup_of(source))


def test_version_that_looks_like_a_date_stays_text():
    assert setup_of("version: 2025-11-25").version == "2025-11-25"


def test_another_request_drops_the_scenario_s_arguments():
    assert setup_of("scenario: call-tool\ncall: greet").arguments == {}
    assert setup_of("scenario: call-tool\ncall: add").arguments == {"a": 2, "b": 3}


def test_lab_keeps_its_key_when_reworded_but_not_when_its_conditions_change():
    def keys(source):
        return list(lab_titles([Playground("call: add", 1), Playground(source, 5)]))

    assert keys(LAB) == keys("title: New\n" + LAB.replace("Fail", "Err"))
    assert keys(LAB) != keys(LAB.replace("400", "404"))
    assert keys("id: mine\n" + LAB) == ["mine"]


def test_two_labs_cannot_share_a_key():
    [problem] = check_activities([Playground(LAB, 3), Playground(LAB, 30)])

    assert problem.line == 30
    assert "line 3." in problem.message


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario_survives_a_link_and_the_form(name):
    setup = Setup.from_keys(SCENARIOS[name].keys)
    values = forms.values_of(setup)

    assert Setup.from_keys(setup.to_keys()) == setup
    assert forms.values_of(forms.setup_from(values)) == values
    assert setup.raw or forms.setup_from(values) == setup


def test_docs_name_every_scenario_verdict_key_and_path():
    keys = Try.model_fields.keys()

    assert [
        word
        for word in [*SCENARIOS, *Outcome, *STARTS, *keys]
        if not re.search(f"`{word}[`:]", DOCS)
    ] == []


def test_examples_in_the_docs_work(sandbox):
    plain, raw, lab = re.findall(r"```playground\n(.*?)```", DOCS, re.DOTALL)

    assert play(plain, follow="manual").verdict.kind == "active"
    assert play(raw).exchanges[0].error_code == -32020
    assert play(lab).steps_met == 0
    assert prove(lab) == []
