"""The answers that lessons show are the sandbox's own, less any keys that they leave out."""

import json

import pytest

from tests.content.course import LESSONS
from tests.sandbox.wire import TASKS, call, rpc, wait_for

pytestmark = pytest.mark.usefixtures("sandbox")

DIFFERENT_EACH_TIME = {"id", "requestState", "taskId", "createdAt", "lastUpdatedAt"}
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
        rpc("ping"),
        rpc("server/discover"),
        rpc("tools/list", version="2099-01-01"),
        rpc("resources/read", {"uri": "demo://planets/mars"}),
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
