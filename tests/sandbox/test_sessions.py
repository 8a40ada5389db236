import pytest

from tests.sandbox.wire import TASKS, Answer, Session, send

pytestmark = pytest.mark.usefixtures("sandbox")


def test_an_old_client_gets_a_handshake_a_session_and_the_old_shape():
    session = Session()
    assert session.opening.result["protocolVersion"] == "2025-11-25"
    answer = session.call("add")
    assert answer.text == "5"
    assert "resultType" not in answer.result
    assert Answer(send(session.headers, method="DELETE")).status == 200
    assert session.call("add").status == 404


def test_an_old_call_with_no_session_is_told_what_to_send():
    session = Session()
    del session.headers["Mcp-Session-Id"]
    answer = session.call("add")
    assert answer.failure == (400, -32600)
    assert "Mcp-Session-Id" in answer.json["error"]["message"]


def test_an_old_client_never_gets_a_task_or_a_second_round_trip():
    session = Session(capabilities={"extensions": {TASKS: {}}, "elicitation": {}})
    assert session.call("build_report").text.startswith("Report ready")
    assert "2026-07-28" in session.call("run_import").text
    assert "2026-07-28" in session.call("book_room").text
