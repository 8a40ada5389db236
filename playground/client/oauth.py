"""From a 401 to an access token, by client credentials or by the enterprise sign-in."""

import base64
import hashlib
import re
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.utils.http import urlsafe_base64_encode

from playground.client.runs import Run
from playground.exchanges import FORM_TYPE, Exchange, Request, header
from playground.jsontext import dig, dig_text
from playground.setups.catalogue import IDENTITY_PROVIDER

# Registered beforehand with the sandbox's demonstration servers, and good for nothing else.
CLIENT_ID, CLIENT_SECRET = "demo-client", "demo-secret"


class Stopped(Exception):
    """The flow cannot go on after the client's last exchange."""


def get_token(run: Run, challenged: Exchange) -> str:
    """Follow the challenge of a 401. Raises Stopped."""
    challenge = header(challenged.response_headers, "WWW-Authenticate")
    hints = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
    metadata = _get(run, hints.get("resource_metadata", "")).response
    issuer = next(iter(dig(metadata, "authorization_servers") or []), "")
    endpoint = dig_text(_describe(run, issuer), "token_endpoint")

    fault = run.setup.fault
    scope = "tools:read" if fault == "missing-scope" else hints.get("scope", "")
    wanted = {"resource": dig_text(metadata, "resource"), "scope": scope}
    if run.setup.auth == "enterprise":
        audience = wanted["resource"] if fault == "wrong-audience" else issuer
        assertion = _identity_assertion(run, wanted | {"audience": audience})
        form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}
    else:
        form = {"grant_type": "client_credentials", **wanted}
        if fault == "wrong-audience":
            form["resource"] = f"{run.caller.origin}/mcp/other"
    if fault == "expired":
        form["demo_expired"] = "1"
    return _token(run, endpoint, form)


def _identity_assertion(run: Run, wanted: dict[str, str]) -> str:
    """Sign in at the identity provider, and trade the ID token for an ID-JAG."""
    issuer = run.caller.origin + IDENTITY_PROVIDER
    metadata = _describe(run, issuer)
    verifier, redirect_uri = secrets.token_urlsafe(32), f"{issuer}/callback"
    query = {
        "response_type": "code",
        "client_id": CLIENT_ID,
        "redirect_uri": redirect_uri,
        "scope": "openid",
        "state": secrets.token_urlsafe(8),
        "code_challenge": urlsafe_base64_encode(hashlib.sha256(verifier.encode()).digest()),
        "code_challenge_method": "S256",
        "login_hint": run.setup.user,
    }
    address = f"{dig_text(metadata, 'authorization_endpoint')}?{urlencode(query)}"
    location = header(_get(run, address).response_headers, "Location")
    answer = dict(parse_qsl(urlsplit(location).query))
    if (answer.get("state"), answer.get("iss")) != (query["state"], issuer):
        raise Stopped

    endpoint = dig_text(metadata, "token_endpoint")
    sign_in = {
        "grant_type": "authorization_code",
        "code": answer.get("code", ""),
        "redirect_uri": redirect_uri,
        "code_verifier": verifier,
    }
    trade = {
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
        "requested_token_type": "urn:ietf:params:oauth:token-type:id-jag",
        **wanted,
        "subject_token": _token(run, endpoint, sign_in, "id_token"),
        "subject_token_type": "urn:ietf:params:oauth:token-type:id_token",
    }
    return _token(run, endpoint, trade)


def _describe(run: Run, issuer: str) -> object:
    address = f"/.well-known/oauth-authorization-server{urlsplit(issuer).path}"
    return _get(run, address).response


def _get(run: Run, address: str) -> Exchange:
    return _send(run, Request("GET", _target(address), [("Accept", "application/json")]))


def _token(run: Run, endpoint: str, form: dict[str, str], kind: str = "access_token") -> str:
    basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
    headers = [("Content-Type", FORM_TYPE), ("Authorization", f"Basic {basic}")]
    request = Request("POST", _target(endpoint), headers, urlencode(form, safe=":/"))
    return dig_text(_send(run, request).response, kind)


def _target(address: str) -> str:
    """Keep only the path and query: whatever host is named, the request goes to the sandbox."""
    return urlsplit(address)._replace(scheme="", netloc="").geturl()


def _send(run: Run, request: Request) -> Exchange:
    exchange = run.send(request)
    if not exchange.succeeded:
        raise Stopped
    return exchange
