"""What keeps the sandbox's memory bounded, and one visitor from spoiling it for the rest."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.fair_table import FairTable
from tests.sandbox.fixtures import running_sandbox
from tests.sandbox.wire import TASKS, Session, call, events, listen, task_rpc

# The real sandbox, with limits that a test can reach quickly.
SMALL = """
import runpy
from sandbox import sessions
from sandbox.core import subscriptions
from sandbox.extensions import task_store
sessions._endings.capacity = task_store._tasks.capacity = 4
subscriptions.LISTEN_SECONDS, subscriptions.PING_SECONDS = 0.4, 0.05
runpy.run_module("sandbox")
"""


@pytest.fixture(scope="module")
def sandbox_socket():
    with running_sandbox("-c", SMALL) as (_, path):
        yield path


@given(st.lists(st.sampled_from("abcd"), max_size=60), st.integers(1, 8))
def test_a_full_table_drops_the_oldest_of_whoever_holds_most(visitors, capacity):
    table, held = FairTable(capacity, seconds=60), []
    for entry in enumerate(visitors):
        held.append(entry)
        for dropped in table.put(str(entry), entry, entry[1]):
            shares = Counter(visitor for _, visitor in held)
            assert shares[dropped[1]] == max(shares.values())
            assert dropped == next(other for other in held if other[1] == dropped[1])
            held.remove(dropped)
    assert len(held) == min(capacity, len(visitors))
    assert [entry for entry in enumerate(visitors) if table.get(str(entry))] == held


def test_a_value_expires(monkeypatch):
    table = FairTable(capacity=10, seconds=60)
    monkeypatch.setattr("time.monotonic", lambda: 0)
    table.put("old", "first", "a")
    monkeypatch.setattr("time.monotonic", lambda: 61)
    assert table.get("old") is None
    assert table.put("new", "second", "b") == ["first"]


def test_a_visitor_who_starts_too_many_tasks_loses_only_their_own(sandbox):
    def start(address):
        options = {"declare": {TASKS: {}}, "address": address}
        return call("run_import", {"seconds": 60}, **options).result["taskId"]

    modest, greedy = start("192.0.2.1"), [start("192.0.2.2") for _ in range(10)]
    assert task_rpc("tasks/get", modest).result["status"] == "working"
    assert ["result" in task_rpc("tasks/get", task).json for task in greedy].count(True) == 3


def test_a_visitor_who_opens_too_many_sessions_loses_only_their_own(sandbox):
    modest, greedy = Session(), [Session(address="192.0.2.2") for _ in range(6)]
    assert modest.call("add").text == "5"
    assert [session.call("add").status for session in greedy] == [404] * 3 + [200] * 3


def test_a_quiet_stream_is_pinged_and_then_ended_with_its_result(sandbox):
    body = listen({"toolsListChanged": True}).read()
    _, end = events([body])
    assert b": ping" in body
    assert end["result"]["_meta"] == {"io.modelcontextprotocol/subscriptionId": 1}
