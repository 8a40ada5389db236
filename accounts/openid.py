"""The return from an OpenID provider."""

from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest, HttpResponse


class Adapter(OpenIDConnectOAuth2Adapter):
    @property
    def basic_auth(self) -> bool:
        """A provider that lists no method takes Basic, by the standard. allauth assumes a form."""
        listed = "token_endpoint_auth_methods_supported" in self.openid_config
        return bool(super().basic_auth) if listed else True


def callback(request: HttpRequest) -> HttpResponse:
    return OAuth2CallbackView.adapter_view(Adapter(request, "sso"))(request)
