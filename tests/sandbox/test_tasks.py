import pytest

from tests.sandbox.wire import TASKS, Answer, call, events, listen, rpc, task_rpc, wait_for

pytestmark = pytest.mark.usefixtures("sandbox")

DECLARED = {"declare": {TASKS: {}}, "capabilities": {"elicitation": {}}}


def start_import(**arguments):
    return call("run_import", {"seconds": 0, **arguments}, **DECLARED).result["taskId"]


def answer(task_id, **responses):
    return task_rpc("tasks/update", task_id, inputResponses=responses)


def test_a_handle_is_flat_and_ends_in_the_result_that_core_would_give():
    handle = call("build_report", **DECLARED).result
    fields = "resultType taskId status statusMessage createdAt lastUpdatedAt ttlMs pollIntervalMs"
    assert set(handle) == {*fields.split(), "_meta"}
    assert handle["status"] == "working"
    done = wait_for(handle["taskId"], "completed")
    assert done["resultType"] == "complete"
    assert done["result"]["content"] == call("build_report").result["content"]


def test_a_tool_error_completes_a_task_and_a_protocol_error_fails_it():
    assert wait_for(start_import(outcome="tool_error"), "completed")["result"]["isError"] is True
    failed = wait_for(start_import(outcome="protocol_error"), "failed")
    assert failed["error"]["code"] == -32603
    assert "result" not in failed


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ({"action": "accept", "content": {"overwrite": True}}, "Imported 120 rows."),
        ({"action": "accept", "content": {"overwrite": False}}, "Imported 100 rows."),
        ({"action": "decline"}, "Nothing was imported."),
    ],
)
def test_a_task_waits_for_its_answer(response, text):
    task_id = start_import(confirm=True)
    request = wait_for(task_id, "input_required")["inputRequests"]["confirm"]
    assert request["method"] == "elicitation/create"
    assert set(answer(task_id, confirm=response).result) == {"resultType", "_meta"}
    assert wait_for(task_id, "completed")["result"]["content"][0]["text"] == text


def test_a_stray_or_malformed_answer_leaves_the_question_open():
    task_id = start_import(confirm=True)
    asked = wait_for(task_id, "input_required")
    assert answer(task_id, other={"any": "shape"}).result["resultType"] == "complete"
    assert answer(task_id, confirm={"action": "maybe"}).failure == (200, -32602)
    assert task_rpc("tasks/get", task_id).result == asked


def test_a_task_that_will_ask_needs_elicitation():
    assert call("run_import", {"confirm": True}, declare={TASKS: {}}).failure == (400, -32021)


def test_cancelling_stops_a_running_task_and_leaves_a_finished_one():
    running, finished = start_import(seconds=60), start_import()
    wait_for(finished, "completed")
    for task_id, status in [(running, "cancelled"), (finished, "completed")]:
        task_rpc("tasks/cancel", task_id)
        assert task_rpc("tasks/get", task_id).result["status"] == status


@pytest.mark.parametrize("method", ["tasks/get", "tasks/update", "tasks/cancel"])
def test_task_methods_refuse_an_unknown_id_and_an_undeclared_client(method):
    assert task_rpc(method, "unknown", inputResponses={}).failure == (200, -32602)
    assert rpc(method, {"taskId": start_import(), "inputResponses": {}}).failure == (400, -32021)


def test_a_listener_hears_each_state_and_then_the_end_of_the_stream():
    task_id = start_import(confirm=True)
    wait_for(task_id, "input_required")
    with listen({"taskIds": [task_id, "unknown"]}, **DECLARED) as stream:
        heard = events(stream)
        assert next(heard)["params"]["notifications"] == {"taskIds": [task_id]}
        assert next(heard)["params"]["status"] == "input_required"
        answer(task_id, confirm={"action": "decline"})
        *_, last, end = heard
    assert (last["method"], last["params"]["status"]) == ("notifications/tasks", "completed")
    assert end["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"] == 1


def test_one_stream_carries_tasks_and_resources_together():
    task_id = start_import()
    wait_for(task_id, "completed")
    wanted = {"taskIds": [task_id], "resourceSubscriptions": ["demo://counters/both"]}
    with listen(wanted, **DECLARED) as stream:
        heard = events(stream)
        assert next(heard)["params"]["notifications"] == wanted
        assert next(heard)["method"] == "notifications/tasks"
        call("bump_counter", {"name": "both"})
        assert next(heard)["method"] == "notifications/resources/updated"


def test_listening_for_tasks_needs_the_declaration_and_a_list():
    assert Answer(listen({"taskIds": ["x"]})).failure == (400, -32021)
    assert Answer(listen({"taskIds": "x"}, **DECLARED)).failure == (200, -32602)
