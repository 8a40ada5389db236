"""The language of a request. `LearnerMiddleware` puts a signed-in learner's own choice above it."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from django.utils.cache import patch_vary_headers

from parley.middleware import Handler

# Staff pages and the playground are not translated, so Django's own words must not be either.
ENGLISH_APPS = {"admin", "authoring", "jobs", "playground", "teaching"}
ENGLISH_VIEWS = {
    "lti:choose_class",
    "lti:class_status",
    "lti:pick",
    "lti:register",
    "lti:status",
    "accounts:setup",
    "exercises:your_server",
    "own_data:approve_deletion",
}
TRANSLATED_VIEWS = {"teaching:invitation", "teaching:join"}


class LanguageMiddleware:
    """Unlike Django's, it ends with the request and leaves what `/mcp` relays as it is."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with translation.override(translation.get_language_from_request(request)):
            response = self.get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            patch_vary_headers(response, ["Accept-Language"])
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> None:
        match = request.resolver_match
        if not match or match.view_name in TRANSLATED_VIEWS:
            return
        if match.namespace in ENGLISH_APPS or match.view_name in ENGLISH_VIEWS:
            translation.activate(settings.LANGUAGE_CODE)
