"""The limit on one IP address. allauth's own takes a lock, which turns away a class in a rush."""

import time
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

View = Callable[[HttpRequest], HttpResponse]

POSTS_A_MINUTE = 400


def _sender(request: HttpRequest) -> str:
    address = ip_address(request.META["REMOTE_ADDR"])
    if isinstance(address, IPv6Address):
        # One machine can use every address of its /64.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)


def limited(view: View) -> View:
    def wrapper(request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            key, now = f"posts:{request.path}:{_sender(request)}", time.time()
            # Two requests at once may count as one, which is close enough.
            recent = [moment for moment in cache.get(key, []) if moment > now - 60]
            if len(recent) >= POSTS_A_MINUTE:
                return render(request, "429.html", status=429)
            cache.set(key, [*recent, now], timeout=60)
        return view(request)

    return wrapper
