"""How an extension was negotiated: the two sides' declarations, against what the server did."""

from typing import Any

from playground.exchanges import Exchange, Outcome, Verdict
from playground.jsontext import children, dig, dig_object, dig_text, dumps
from playground.protocol import APPS, CAPABILITIES_KEY, SKILLS, TASKS, VERSION, identifier_fault
from playground.setups import catalogue
from playground.setups.catalogue import LOCALE, OWN_TOOL, label

_TASK_METHODS = ("tasks/get", "tasks/update", "tasks/cancel")
_SKILL_METHODS = ("skills/list", "skills/get", "resources/directory/read")
_TOO_OLD = f"Tasks needs {VERSION}, and this client speaks an older version in a session"


def extension_of(exchange: Exchange) -> str:
    """Return the extension that a request can make use of, as far as that is known."""
    if not exchange.in_sandbox:
        return catalogue.extension_for(exchange.method, "")
    if exchange.name == OWN_TOOL:
        return dig_text(exchange.result, "structuredContent", "identifier")
    return catalogue.extension_for(exchange.method, exchange.name)


def stop_verdict(discovery: Exchange, missing: str) -> Verdict:
    sentence = (
        f"The client needs {label(missing)} and the server does not advertise it, so the client "
        f"stopped after `{discovery.method}`."
    )
    if missing == TASKS and discovery.in_session:
        sentence = f"{_TOO_OLD}, so the server left it out and the client stopped."
    return Verdict(Outcome.NOT_OFFERED, sentence, (missing, "extensions"))


def error_verdict(exchange: Exchange) -> Verdict | None:
    """Judge a JSON-RPC error, if negotiation is what caused it."""
    code = exchange.error_code
    if code == -32021:
        required = dig_object(exchange.response, "error", "data", "requiredCapabilities")
        names = [label(name) for name in dig_object(required, "extensions")]
        names += [f"the `{name}` capability" for name in required if name != "extensions"]
        sentence = (
            f"The server needs {' and '.join(names) or 'a capability'} for this request and the "
            "client did not declare it, so the server rejected it with -32021."
        )
        marks = ("code", "requiredCapabilities", CAPABILITIES_KEY)
        return Verdict(Outcome.REJECTED, sentence, marks)
    extension = extension_of(exchange)
    if code == -32601 and exchange.method in (*_TASK_METHODS, *_SKILL_METHODS):
        unknown = f"method `{exchange.method}`"
    elif code == -32602 and extension and "unknown tool" in exchange.error_message.lower():
        unknown = f"tool `{exchange.name}`"
    else:
        return None
    sentence = f"The server does not offer {label(extension)}, so it has no {unknown} ({code})."
    if extension == TASKS and exchange.in_session:
        sentence = f"{_TOO_OLD}, so the server has no {unknown} for it ({code})."
    return Verdict(Outcome.NOT_OFFERED, sentence, ("code", extension))


def negotiation_verdict(exchange: Exchange) -> Verdict:
    """Judge a plain success."""
    declared, advertised = exchange.declared, exchange.advertised
    extension = extension_of(exchange)
    if active := _active(exchange, extension):
        return active
    if malformed := next((name for name in declared if identifier_fault(name)), None):
        sentence = f"`{malformed}` is malformed, so it was ignored and the request ran on core."
        return Verdict(Outcome.MALFORMED, sentence, (malformed,))
    if extension == TASKS and exchange.in_session:
        kind = Outcome.FALLBACK if TASKS in declared else Outcome.CORE
        sentence = f"{_TOO_OLD}, so the request ran on core."
        return Verdict(kind, sentence, (TASKS, "mcp-protocol-version"))
    if advertised is None:
        return _plain(exchange)
    if extension == LOCALE and LOCALE in declared and LOCALE in advertised:
        return _other_language(exchange)
    if extension:
        return _one_extension(extension, extension in declared, extension in advertised)
    if exchange.in_sandbox:
        return _needs_none(exchange, advertised)
    return _may_use_any(exchange, advertised)


def _needs_none(exchange: Exchange, advertised: dict[str, Any]) -> Verdict:
    """Judge a request that no extension could have changed."""
    if shared := next((name for name in exchange.declared if name in advertised), None):
        return _one_extension(shared, client=True, server=True)
    if lacking := next(iter(exchange.declared), None):
        sentence = (
            f"The client declared {label(lacking)} and the server does not advertise it. That made "
            "no difference, because this request uses only core."
        )
        return Verdict(Outcome.CORE, sentence, (lacking,))
    return _plain(exchange)


def _may_use_any(exchange: Exchange, advertised: dict[str, Any]) -> Verdict:
    """Judge a request to a server whose tools may look at any extension."""
    if shared := next((name for name in exchange.declared if name in advertised), None):
        sentence = f"Both sides have {label(shared)}, so it was in force for this request."
        return Verdict(Outcome.ACTIVE, sentence, (shared,))
    lone = [*exchange.declared, *(name for name in advertised if name != SKILLS)]
    if lone and exchange.method == "tools/call":
        return _one_extension(lone[0], lone[0] in exchange.declared, lone[0] in advertised)
    return _plain(exchange)


def _other_language(exchange: Exchange) -> Verdict:
    asked = dig(exchange.declared, LOCALE, "language")
    offered = dumps(dig(exchange.advertised, LOCALE, "languages"))
    gap = f"the client's language, `{dumps(asked)}`, is not among the server's, `{offered}`"
    if asked is None:
        gap = "the client's settings name no `language`"
    sentence = f"Both sides have Locale, but {gap}, so the server answered in its default."
    return Verdict(Outcome.UNUSED, sentence, (LOCALE,))


def _active(exchange: Exchange, extension: str) -> Verdict | None:
    both = f"Both sides have {label(extension)}, so"
    content = dig_object(exchange.result, "structuredContent")
    language = dig(exchange.declared, LOCALE, "language")
    if extension == SKILLS:
        sentence = "The server has Skills, which needs no declaration from the client."
        return Verdict(Outcome.ACTIVE, sentence, (SKILLS,))
    if extension == TASKS and exchange.method in _TASK_METHODS:
        return Verdict(Outcome.ACTIVE, f"{both} the server took `{exchange.method}`.", (TASKS,))
    if extension == APPS and (uri := dig_text(exchange.result, "_meta", "ui", "resourceUri")):
        sentence = f"{both} the host can show the result in the tool's app, `{uri}`."
        return Verdict(Outcome.ACTIVE, sentence, (APPS, "resourceUri"))
    if extension == LOCALE and language in children(dig(exchange.advertised, LOCALE, "languages")):
        sentence = f"{both} the server answered in the client's language, `{language}`."
        return Verdict(Outcome.ACTIVE, sentence, (LOCALE, "text"))
    if exchange.in_sandbox and exchange.name == OWN_TOOL and content.get("active"):
        sentence = f"{both} the server used it, with each side's settings."
        return Verdict(Outcome.ACTIVE, sentence, (extension, "active"))
    return None


def _one_extension(extension: str, client: bool, server: bool) -> Verdict:
    name = label(extension)
    marks = (extension,) if client else (extension, CAPABILITIES_KEY)
    if client and server:
        sentence = f"Both sides have {name}, so it was usable, but this request did not use it."
        return Verdict(Outcome.UNUSED, sentence, marks)
    if not client and not server:
        return Verdict(Outcome.CORE, f"Neither side has {name}, so the request ran on core.", marks)
    gap = f"The server has {name} but the client did not declare it"
    if client:
        gap = f"The client declared {name} but the server does not advertise it"
    return Verdict(Outcome.FALLBACK, f"{gap}, so the request fell back to core.", marks)


def _plain(exchange: Exchange) -> Verdict:
    result = exchange.result
    if not result:
        return Verdict(Outcome.CORE, f"The server answered HTTP {exchange.status}.")
    answered = f"The server answered `{exchange.method}` with a result"
    if exchange.events:
        return Verdict(Outcome.CORE, f"{answered}, after notifications on the same stream.")
    if not isinstance(ttl := result.get("ttlMs"), int):
        return Verdict(Outcome.CORE, f"{answered}.")
    who = "any cache" if result.get("cacheScope") == "public" else "this caller alone"
    life = f"{who} may reuse for {ttl / 1000:,g} seconds" if ttl else "is stale at once"
    return Verdict(Outcome.CORE, f"{answered} that {life}.", ("ttlMs", "cacheScope"))
