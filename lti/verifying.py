"""Whether a launch really comes from a registered LMS, for this browser, and for the first time."""

from datetime import timedelta

import jwt
from django.utils import timezone
from pydantic import ValidationError

from accounts.signatures import signature
from lti.addresses import origin_of
from lti.calls import LmsError, first_fault, refresh_keys
from lti.keys import CLOCK_DRIFT
from lti.models import Platform, UsedNonce
from lti.schemas import Launch

STATE_LIFE = timedelta(minutes=10)


class BadLaunch(Exception):
    """The message is for whoever runs the LMS."""


def nonce_for(state: str) -> str:
    return signature(__name__, state)


def verify(platform: Platform, state: str, id_token: str) -> Launch:
    """The caller has seen that this browser began a login with `state` at `platform`."""
    try:
        claims = jwt.decode(
            id_token,
            _key_for(platform, jwt.get_unverified_header(id_token).get("kid")),
            algorithms=["RS256"],
            issuer=[platform.issuer],
            audience=platform.client_id,
            leeway=CLOCK_DRIFT,
            options={"require": ["exp", "iat", "nonce"]},
        )
        launch = Launch.model_validate(claims)
    except (jwt.PyJWTError, LmsError) as error:
        raise BadLaunch(str(error)) from None
    except ValidationError as error:
        raise BadLaunch(first_fault(error)) from None

    if claims["aud"] not in (platform.client_id, [platform.client_id]):
        raise BadLaunch("The token has another audience besides Parley.")
    if claims.get("azp", platform.client_id) != platform.client_id:
        raise BadLaunch("The token was issued to another party (azp).")
    if launch.deployment not in platform.deployments.split():
        raise BadLaunch(f"The deployment id {launch.deployment} is not registered in Parley.")
    if (launch.type == "LtiDeepLinkingRequest") != bool(launch.picking):
        raise BadLaunch("The deep linking settings do not fit the message type.")
    if launch.picking and origin_of(launch.picking.deep_link_return_url) not in platform.origins:
        raise BadLaunch("The return address is not one that is registered for this LMS.")
    if claims["nonce"] != nonce_for(state):
        raise BadLaunch("The nonce is not the one that Parley sent.")
    _, is_new = UsedNonce.objects.get_or_create(value=claims["nonce"])
    if not is_new:
        raise BadLaunch("This launch has been used before.")
    return launch


def _key_for(platform: Platform, kid: str | None) -> jwt.PyJWK:
    """An id that is not known may be a new key's. Jobs keep the keys fresh otherwise."""
    for age in timedelta(days=2), timedelta(seconds=5):
        refresh_keys(platform, older_than=age)
        for key in platform.key_set["keys"]:
            if key.get("kid") == kid:
                return jwt.PyJWK(key, "RS256")
    raise BadLaunch("The token is signed with a key that the LMS does not publish.")


def forget_old_nonces() -> None:
    """By now their states are refused."""
    UsedNonce.objects.filter(used_at__lt=timezone.now() - 2 * STATE_LIFE).delete()
