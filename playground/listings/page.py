"""What "Show the code" shows for one request."""

from typing import Any

from django.utils.safestring import SafeString

from markup.code import highlight
from playground.client.requests import raw_request
from playground.exchanges import Exchange
from playground.listings import handlers, python, typescript
from playground.listings.calls import call_in
from playground.setups.setup import Setup


def listings(setup: Setup, origin: str, understood: bool) -> dict[str, Any]:
    """An SDK is used only for a request that the server `understood`: it sends no other."""
    call = call_in(setup, origin) if understood else None
    sent = Exchange(raw_request(setup))
    context: dict[str, Any] = {"has_token": bool(sent.bearer_token)}
    for name, language in [("python", python), ("typescript", typescript)]:
        is_sdk = call is not None and language.can_send(call)
        text = language.with_sdk(call) if call and is_sdk else language.with_http(setup, origin)
        context[name] = {"sdk": is_sdk, "html": _html(text, name)}
    sources = handlers.sources_for(sent)
    return context | {"sources": [(path, _html(text, "python")) for path, text in sources]}


def _html(text: str, language: str) -> SafeString:
    return SafeString(highlight(text.strip(), language))
