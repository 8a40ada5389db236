"""One sentence on what happened and why, read from a recorded exchange."""

from typing import Any

from playground.exchanges import Exchange, Outcome, Party, Verdict, decode_token, header
from playground.jsontext import children, dig, dig_object, dig_text
from playground.protocol import CLIENT_CREDENTIALS, ENTERPRISE, LISTEN, TASKS
from playground.setups.catalogue import label
from playground.verdicts.negotiation import error_verdict, extension_of, negotiation_verdict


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
        return _listening(exchange)
    if exchange.method == "resources/read" and exchange.name.startswith("skill://"):
        sentence = (
            "The server sent a skill's file, which was not compared with the skill's entry. A "
            "host must check its size and digest before using it."
        )
        return Verdict(Outcome.UNVERIFIED, sentence)
    verdict = negotiation_verdict(exchange)
    is_about_extensions = extension_of(exchange) or verdict.kind == Outcome.MALFORMED
    if exchange.sent.is_protected and not is_about_extensions:
        return _authorized(exchange)
    return verdict


def _listening(exchange: Exchange) -> Verdict:
    count = len(exchange.events[1:])
    events = "1 notification" if count == 1 else f"{count or 'no'} notifications"
    sentence = f"The server acknowledged the filter, then sent {events}."
    asked = dig_object(exchange.request, "params", "notifications")
    honoured = dig_object(next(iter(exchange.events), None), "params", "notifications")
    if dropped := next((k for k, wanted in asked.items() if wanted and not honoured.get(k)), None):
        sentence += f" Its acknowledgement leaves out what `{dropped}` asked for"
        sentence += ": it has no such task, or no longer." if dropped in honoured else "."
    return Verdict(Outcome.CORE, sentence, ("notifications",) if dropped else ())


def _authorized(exchange: Exchange) -> Verdict:
    sentence = "The server accepted the bearer token's audience, lifetime and scope."
    marks: tuple[str, ...] = ("authorization", "aud", "scope")
    claims = dig_object(decode_token(exchange.bearer_token), "claims")
    flow = CLIENT_CREDENTIALS if claims.get("sub") == claims.get("client_id") else ENTERPRISE
    if exchange.advertised is not None and flow not in exchange.advertised:
        sentence += (
            f" It does not advertise {label(flow)}, but that flow runs at the authorization "
            "server, and this server checks only the token."
        )
        marks += (flow,)
    return Verdict(Outcome.AUTHORIZED, sentence, marks)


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
        why = _quoted(exchange.error_message)
        return Verdict(Outcome.HTTP_ERROR, f"The server answered HTTP {exchange.status}: {why}")
    sentence = f"The server answered HTTP {exchange.status} with {_error(error)}"
    return error_verdict(exchange) or Verdict(Outcome.PROTOCOL_ERROR, sentence, ("code",))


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
            why = dig_text(task, "statusMessage")
            ending = f": {_quoted(why)}" if why else "."
            return Verdict(Outcome.ACTIVE, f"{agreed}, which was then cancelled{ending}", marks)
    return Verdict(Outcome.ACTIVE, f"{agreed}, which is still working.", marks)


def _error(error: Any) -> str:
    return f"JSON-RPC error {dig(error, 'code')}: {_quoted(dig_text(error, 'message'))}"


def _said(result: Any) -> str:
    return _quoted(" ".join(dig_text(part, "text") for part in children(dig(result, "content"))))


def _quoted(text: str) -> str:
    return f"“{text if len(text) <= 200 else text[:200] + '…'}”"
