"""Taking the client's address and scheme from a trusted proxy, and from nobody else."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from parley.middleware import Handler


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def proxy_middleware(get_response: Handler) -> Handler:
    if not settings.TRUSTED_PROXIES:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        meta = request.META
        peer = _address(meta.get("REMOTE_ADDR", ""))
        if peer and any(peer in network for network in settings.TRUSTED_PROXIES):
            # The proxy adds the last entry. Any before it are the client's own claim.
            if client := _address(meta.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2]):
                meta["REMOTE_ADDR"] = str(client)
            if meta.get("HTTP_X_FORWARDED_PROTO") == "https":
                meta["wsgi.url_scheme"] = "https"
        return get_response(request)

    return middleware
