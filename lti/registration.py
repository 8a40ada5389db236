"""LTI Dynamic Registration: Parley and an LMS tell each other their addresses."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.urls import reverse

from lti import keys
from lti.addresses import origin_of
from lti.calls import Caller, LmsError
from lti.models import Platform
from lti.schemas import COLUMN_SCOPE, ROSTER_SCOPE, SCORE_SCOPE, Configuration, Registered

CANVAS = "https://canvas.instructure.com/lti/"


def register(name: str, site: str, configuration_url: str, token: str, page: str) -> Platform:
    """`site` is Parley's own origin, and `page` the address at which the LMS is open."""
    headers = {"Accept": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    with Caller([origin_of(configuration_url)]) as caller:
        lms = caller.call("GET", configuration_url, headers=headers).read(Configuration)
    platform = Platform(
        name=name,
        issuer=lms.issuer,
        login_url=lms.authorization_endpoint,
        token_url=lms.token_endpoint,
        keys_url=lms.jwks_uri,
        audience=lms.authorization_server or "",
    )
    others = {origin_of(page), origin_of(configuration_url)} - {"", site, *platform.origins}
    platform.sites = "\n".join(sorted(others))
    try:
        platform.clean_fields(exclude=["client_id", "key_set", "keys_read_at"])
    except ValidationError as error:
        raise LmsError(" ".join(error.messages)) from None

    keys.current_key()
    with Caller(platform.origins) as caller:
        tool = _description(site, is_canvas=lms.product.get("product_family_code") == "canvas")
        answer = caller.call("POST", lms.registration_endpoint, headers=headers, json=tool)
    registered = answer.read(Registered)
    platform.client_id = registered.client_id
    platform.deployments = registered.tool.deployment_id or registered.deployment_id or ""

    known = Platform.objects.filter(issuer=platform.issuer, client_id=platform.client_id).first()
    if known is None:
        platform.save()
    elif known.keys_url != platform.keys_url:  # or one LMS could take over another's people
        raise LmsError("Another LMS is registered with this issuer and client id.")
    return known or platform


def _description(site: str, *, is_canvas: bool) -> dict[str, Any]:
    launch_url = site + reverse("lti:launch")
    picker: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "target_link_uri": launch_url}
    tool = {
        "domain": urlsplit(site).netloc,
        "target_link_uri": launch_url,
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "messages": [picker],
    }
    if is_canvas:
        picker["placements"] = ["assignment_selection", "link_selection"]
        tool[f"{CANVAS}privacy_level"] = "public"
    return {
        "application_type": "web",
        "client_name": settings.SITE_NAME,
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": site + reverse("lti:login"),
        "redirect_uris": [launch_url],
        "jwks_uri": site + reverse("lti:jwks"),
        "scope": " ".join([COLUMN_SCOPE, SCORE_SCOPE, ROSTER_SCOPE]),
        "https://purl.imsglobal.org/spec/lti-tool-configuration": tool,
    }
