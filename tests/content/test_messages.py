"""The answers that lessons show are the sandbox's own, less any keys that they leave out."""

import json

import pytest

from tests.content.course import LESSONS
from tests.sandbox.wire import TASKS, Answer, call, compose, rpc, send, wait_for

pytestmark = pytest.mark.usefixtures("sandbox")

DIFFERENT_EACH_TIME = {"id", "requestState", "taskId", "createdAt", "lastUpdatedAt"}
ALTERED_RETRY = {"name": "book_room", "requestState": "v1.altered"}
PLANETS = {"type": "ref/resource", "uri": "demo://planets/{name}"}


def is_part_of(shown, real):
    if isinstance(shown, dict) and isinstance(real, dict):
        return shown.keys() <= real.keys() and all(
            is_part_of(shown[key], real[key]) for key in shown.keys() - DIFFERENT_EACH_TIME
        )
    return shown == real


def real_answers():
    handle = call("run_import", {"seconds": 0}, declare={TASKS: {}})
    wait_for(handle.result["taskId"], "completed")
    answers = [
        handle,
        rpc("tasks/get", {"taskId": handle.result["taskId"]}, declare={TASKS: {}}),
        *(call(tool) for tool in ["add", "divide", "subtract", "run_import"]),
        call("book_room", capabilities={"elicitation": {}}),
        rpc("tools/call", ALTERED_RETRY, capabilities={"elicitation": {}}),
        rpc("ping"),
        rpc("server/discover"),
        rpc("tools/list", version="2099-01-01"),
        rpc("resources/read", {"uri": "demo://planets/mars"}),
        rpc("resources/read", {"uri": "demo://planets/pluto"}),
        rpc("prompts/get", {"name": "explain"}),
        rpc("prompts/get", {"name": "explain", "arguments": {"topic": "tasks"}}),
        rpc("completion/complete", {"ref": PLANETS, "argument": {"name": "name", "value": "m"}}),
    ]
    return [answer.json for answer in answers]


def test_every_answer_shown_is_one_that_the_sandbox_gives():
    real = real_answers()
    shown = {
        f"{name}:{block.line}": message
        for name, lesson in LESSONS.items()
        for block in lesson.code
        if block.info == "json" and {"result", "error"} & (message := json.loads(block.text)).keys()
    }

    assert shown
    assert [
        place
        for place, message in shown.items()
        if not any(is_part_of(message, answer) for answer in real)
    ] == []


def test_slips_get_the_answers_that_the_messages_lesson_lists():
    headers, good = compose("tools/list")
    unprefixed = json.dumps(good).replace("io.modelcontextprotocol/protocolV", "protocolV")
    slips = [
        json.dumps(good).encode()[:-1] + b",}",
        {**good, "id": None},
        [good],
        {**good, "params": {}, **good["params"]},
        unprefixed.encode(),
    ]
    codes = [Answer(send(headers, slip)).json["error"]["code"] for slip in slips]
    silence = Answer(send(headers, {key: good[key] for key in good.keys() - {"id"}}))

    assert codes == [-32700, -32600, -32600, -32602, -32602]
    assert (silence.status, silence.body) == (202, b"")
