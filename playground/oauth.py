"""From a 401 to an access token, by client credentials or by the enterprise sign-in."""

import base64
import hashlib
import re
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from playground.client import Client
from playground.exchanges import FORM_TYPE, Exchange, Party, Request, header
from playground.jsontext import dig, dig_text

# Registered beforehand with the sandbox's demonstration servers, and good for nothing else.
CLIENT_ID, CLIENT_SECRET = "demo-client", "demo-secret"
IDENTITY_PROVIDER = "/mcp/idp"


class Stopped(Exception):
    """The flow cannot go on after the client's last exchange."""


def get_token(client: Client, refusal: Exchange) -> str:
    """Follow the challenge of a 401. Raises Stopped."""
    challenge = header(refusal.response_headers, "WWW-Authenticate")
    hints = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
    metadata = _get(client, hints.get("resource_metadata", ""), Party.SERVER).response
    issuer = next(iter(dig(metadata, "authorization_servers") or []), "")
    endpoint = dig_text(_describe(client, issuer, Party.AUTHORIZATION), "token_endpoint")

    fault = client.setup.fault
    scope = "tools:read" if fault == "missing-scope" else hints.get("scope", "")
    wanted = {"resource": dig_text(metadata, "resource"), "scope": scope}
    if client.setup.auth == "enterprise":
        audience = wanted["resource"] if fault == "wrong-audience" else issuer
        assertion = _identity_assertion(client, wanted | {"audience": audience})
        form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}
    else:
        form = {"grant_type": "client_credentials", **wanted}
        if fault == "wrong-audience":
            form["resource"] = f"{client.caller.origin}/mcp/other"
    if fault == "expired":
        form["demo_expired"] = "1"
    return _token(client, endpoint, form, Party.AUTHORIZATION)


def _identity_assertion(client: Client, wanted: dict[str, str]) -> str:
    """Sign in at the identity provider, and trade the ID token for an ID-JAG."""
    issuer = client.caller.origin + IDENTITY_PROVIDER
    metadata = _describe(client, issuer, Party.IDENTITY)
    verifier, redirect_uri = secrets.token_urlsafe(32), f"{issuer}/callback"
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": CLIENT_ID,
        "redirect_uri": redirect_uri,
        "scope": "openid",
        "state": secrets.token_urlsafe(8),
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
        "login_hint": client.setup.user,
    }
    address = f"{dig_text(metadata, 'authorization_endpoint')}?{urlencode(query)}"
    location = header(_get(client, address, Party.IDENTITY).response_headers, "Location")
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
        "subject_token": _token(client, endpoint, sign_in, Party.IDENTITY, "id_token"),
        "subject_token_type": "urn:ietf:params:oauth:token-type:id_token",
    }
    return _token(client, endpoint, trade, Party.IDENTITY)


def _describe(client: Client, issuer: str, party: Party) -> object:
    address = f"/.well-known/oauth-authorization-server{urlsplit(issuer).path}"
    return _get(client, address, party).response


def _get(client: Client, address: str, party: Party) -> Exchange:
    return _send(client, Request("GET", _target(address), [("Accept", "application/json")]), party)


def _token(
    client: Client, endpoint: str, form: dict[str, str], party: Party, kind: str = "access_token"
) -> str:
    basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
    headers = [("Content-Type", FORM_TYPE), ("Authorization", f"Basic {basic}")]
    request = Request("POST", _target(endpoint), headers, urlencode(form, safe=":/"))
    return dig_text(_send(client, request, party).response, kind)


def _target(address: str) -> str:
    """Keep only the path and query: whatever host is named, the request goes to the sandbox."""
    return urlsplit(address)._replace(scheme="", netloc="").geturl()


def _send(client: Client, request: Request, party: Party) -> Exchange:
    exchange = client.send(request, party)
    if not exchange.succeeded:
        raise Stopped
    return exchange
