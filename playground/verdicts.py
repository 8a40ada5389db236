"""One sentence on what happened and why, read from a recorded exchange."""

from typing import Any

from playground.catalogue import OWN_TOOL, extension_for
from playground.exchanges import Exchange, Outcome, Party, Verdict, header
from playground.jsontext import children, dig, dig_object, dig_text
from playground.negotiation import negotiation_verdict, refusal_verdict
from playground.protocol import LISTEN, TASKS


def verdict_of(exchange: Exchange) -> Verdict:
    if exchange.failure:
        return Verdict(Outcome.NO_REPLY, exchange.failure)
    if not exchange.succeeded:
        return _failure(exchange)
    result = exchange.result
    if result.get("isError"):
        sentence = f"The request succeeded, but the tool itself failed: {_said(result)}"
        return Verdict(Outcome.TOOL_ERROR, sentence, ("isError",))
    if result.get("resultType") == "input_required":
        sentence = "The server needs input, so it ended this request and expects a new one."
        return Verdict(Outcome.INPUT_REQUIRED, sentence, ("resultType", "requestState"))
    if task := task_in(exchange):
        return _task(task)
    if exchange.method == LISTEN:
        count = len(exchange.events[1:])
        events = "1 notification" if count == 1 else f"{count or 'no'} notifications"
        return Verdict(Outcome.CORE, f"The server acknowledged the filter, then sent {events}.")
    verdict = negotiation_verdict(exchange)
    negotiates = extension_for(exchange.method, exchange.name) or exchange.name == OWN_TOOL
    if exchange.sent.is_protected and not negotiates and verdict.kind != Outcome.MALFORMED:
        sentence = "The server accepted the bearer token's audience, lifetime and scope."
        return Verdict(Outcome.AUTHORIZED, sentence, ("authorization", "aud", "scope"))
    return verdict


def has_failed(exchange: Exchange) -> bool:
    """Say whether the request, its tool, its task or the check of its file failed."""
    if not exchange.succeeded:
        return True
    kind = (exchange.verdict or verdict_of(exchange)).kind
    return kind in (Outcome.TOOL_ERROR, Outcome.PROTOCOL_ERROR, Outcome.TAMPERED)


def task_in(exchange: Exchange) -> dict[str, Any]:
    """Return the latest state of a task that the exchange tells of."""
    pushed = [e for e in exchange.events if dig(e, "method") == "notifications/tasks"]
    task = dig_object(pushed[-1], "params") if pushed else exchange.result
    return task if "taskId" in task and "status" in task else {}


def _failure(exchange: Exchange) -> Verdict:
    error = dig(exchange.response, "error")
    challenge = header(exchange.response_headers, "WWW-Authenticate")
    if challenge or isinstance(error, str):
        who = "server" if exchange.sent.party == Party.SERVER else exchange.sent.party.lower()
        why = dig_text(exchange.response, "error_description")
        if why:
            sentence = f"The {who} refused with HTTP {exchange.status}, `{error}`: {_quoted(why)}"
        else:
            sentence = f"The {who} refused with HTTP {exchange.status}, and wants a valid token."
        return Verdict(Outcome.UNAUTHORIZED, sentence, ("www-authenticate", "error"))
    if exchange.error_code is None:
        sentence = f"The server answered HTTP {exchange.status}, with no JSON-RPC message in it."
        return Verdict(Outcome.HTTP_ERROR, sentence)
    if exchange.error_code == exchange.status:
        # The sandbox's guards refuse at the HTTP level, and repeat the status as the code.
        why = _quoted(dig_text(error, "message"))
        return Verdict(Outcome.HTTP_ERROR, f"The server answered HTTP {exchange.status}: {why}")
    sentence = f"The server answered HTTP {exchange.status} with {_error(error)}"
    return refusal_verdict(exchange) or Verdict(Outcome.PROTOCOL_ERROR, sentence, ("code",))


def _task(task: dict[str, Any]) -> Verdict:
    marks = (TASKS, "status", *(["resultType"] if task.get("resultType") == "task" else []))
    agreed = "Both sides have Tasks, so the server answered with a task"
    match task["status"]:
        case "failed":
            sentence = f"The task failed with {_error(task.get('error'))}"
            return Verdict(Outcome.PROTOCOL_ERROR, sentence, ("status", "code"))
        case "completed" if dig(task, "result", "isError"):
            sentence = f"The task completed, but its tool failed: {_said(task['result'])}"
            return Verdict(Outcome.TOOL_ERROR, sentence, ("status", "isError"))
        case "input_required":
            sentence = "The task is waiting for an answer, which `tasks/update` will carry."
            return Verdict(Outcome.INPUT_REQUIRED, sentence, marks)
        case "completed":
            return Verdict(Outcome.ACTIVE, f"{agreed}, which has now completed.", marks)
        case "cancelled":
            return Verdict(Outcome.ACTIVE, f"{agreed}, which was then cancelled.", marks)
    return Verdict(Outcome.ACTIVE, f"{agreed}, which is still working.", marks)


def _error(error: Any) -> str:
    return f"JSON-RPC error {dig(error, 'code')}: {_quoted(dig_text(error, 'message'))}"


def _said(result: Any) -> str:
    return _quoted(" ".join(dig_text(part, "text") for part in children(dig(result, "content"))))


def _quoted(text: str) -> str:
    return f"“{text if len(text) <= 200 else text[:200] + '…'}”"
