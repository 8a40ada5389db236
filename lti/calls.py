"""Every request that Parley makes to an LMS."""

import time
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

import httpx2
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from lti import keys
from lti.addresses import origin_of
from lti.models import Platform, new_token
from lti.schemas import AccessToken, KeySet

Shape = TypeVar("Shape")

TIMEOUT = 15  # seconds
MAX_BYTES = 10 * 2**20
MAX_PAGES = 2000


class LmsError(Exception):
    """The message is for staff."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Answer(NamedTuple):
    body: bytes
    next_url: str | None

    def read(self, shape: type[Shape]) -> Shape:
        try:
            return TypeAdapter(shape).validate_json(self.body)
        except ValidationError as error:
            raise LmsError(f"The LMS’s answer was not understood: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{fault['msg']} ({' '.join(map(str, fault['loc'])) or 'the whole message'})."


class Caller(httpx2.Client):
    """Calls these origins and no others, follows no redirect, and reads only so much."""

    def __init__(self, origins: Collection[str]) -> None:
        # A compressed answer could swell past the limit before it was counted.
        super().__init__(timeout=TIMEOUT, headers={"Accept-Encoding": "identity"})
        self.origins = origins

    def call(self, method: str, url: str, **options: Any) -> Answer:
        origin = origin_of(url)
        if not origin or origin not in self.origins:
            raise LmsError(f"{url[:200]} is not at one of the addresses registered for this LMS.")
        body, deadline = bytearray(), time.monotonic() + TIMEOUT
        try:
            with self.stream(method, url, **options) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > MAX_BYTES or time.monotonic() > deadline:
                        raise LmsError(f"The answer from {origin} was too long or too slow.")
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise LmsError(f"{origin} could not be reached: {error}") from None
        if not response.is_success:
            raise LmsError(_complaint(response, body), response.status_code)
        return Answer(bytes(body), response.links.get("next", {}).get("url"))


def _complaint(response: httpx2.Response, body: bytearray) -> str:
    # Moodle gives its reason in the status line, followed by the JSON that it was sent.
    reason = response.reason_phrase.partition("{")[0]
    is_page = "html" in response.headers.get("Content-Type", "")
    said = "" if is_page else body[:200].decode(errors="replace").replace("\0", "")
    return f"The LMS answered {response.status_code} {reason}. {said}".strip()


class Services(Caller):
    """A platform's roster and gradebook."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(platform.origins)
        self.platform = platform
        self.tokens: dict[str, str] = {}

    def pages(self, scope: str, url: str | None, media_type: str) -> Iterator[Answer]:
        for _ in range(MAX_PAGES):
            if not url:
                return
            answer = self.call("GET", url, headers=self._bearer(scope) | {"Accept": media_type})
            yield answer
            url = answer.next_url
        raise LmsError(f"The LMS’s list has more than {MAX_PAGES:,} pages.")

    def submit(self, scope: str, url: str, media_type: str, message: dict[str, Any]) -> Answer:
        headers = self._bearer(scope) | {"Content-Type": media_type}
        return self.call("POST", url, headers=headers, json=message)

    def _bearer(self, scope: str) -> dict[str, str]:
        if scope not in self.tokens:
            self.tokens[scope] = self._new_token(scope)
        return {"Authorization": f"Bearer {self.tokens[scope]}"}

    def _new_token(self, scope: str) -> str:
        client_id, url = self.platform.client_id, self.platform.token_url
        # Canvas names an audience when it registers a tool, and then looks for the URL.
        audience = [self.platform.audience, url] if self.platform.audience else url
        claims = {"iss": client_id, "sub": client_id, "aud": audience, "jti": new_token()}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": keys.sign(claims),
            "scope": scope,
        }
        try:
            return self.call("POST", url, data=form).read(AccessToken).access_token
        except LmsError as error:
            raise LmsError(f"Parley got no access token. {error}") from None


def refresh_keys(platform: Platform, older_than: timedelta) -> None:
    """Read the platform's public keys again. They are kept, so that a launch need not call it."""
    if platform.keys_read_at and timezone.now() - platform.keys_read_at < older_than:
        return
    with Caller(platform.origins) as caller:
        platform.key_set = caller.call("GET", platform.keys_url).read(KeySet).model_dump()
    platform.keys_read_at = timezone.now()
    platform.save(update_fields=["key_set", "keys_read_at"])
