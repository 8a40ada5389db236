"""The frame in which an MCP App runs. Its messages are handled by playground-host.js."""

import re
from typing import Any

from playground.jsontext import children

SALT = "playground.app_frame"  # the policy travels in the frame's address, signed
_ORIGIN = re.compile(r"(https|wss)://(\*\.)?[a-z0-9.-]+(:\d+)?")


def policy_for(declared: dict[str, Any]) -> str:
    """Return the CSP for an app's `ui.csp`. It gets no origin, and only listed hosts."""

    def origins(key: str) -> str:
        listed = children(declared.get(key))
        return " ".join(o for o in listed if isinstance(o, str) and _ORIGIN.fullmatch(o))

    resources, nothing = origins("resourceDomains"), "'none'"
    directives = {
        "sandbox": "allow-scripts",
        "default-src": nothing,
        "script-src": f"'unsafe-inline' {resources}",
        "style-src": f"'unsafe-inline' {resources}",
        "img-src": f"data: {resources}",
        "media-src": f"data: {resources}",
        "font-src": resources or nothing,
        "connect-src": origins("connectDomains") or nothing,
        "frame-src": origins("frameDomains") or nothing,
        "base-uri": origins("baseUriDomains") or nothing,
        "form-action": nothing,
        "frame-ancestors": "'self'",
    }
    return "; ".join(f"{name} {sources}".strip() for name, sources in directives.items())
