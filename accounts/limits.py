"""The limit on one IP address. allauth's own takes a lock, which turns away a class in a rush."""

import time
from collections.abc import Callable

from allauth.core.internal.ratelimit import get_ip
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

View = Callable[[HttpRequest], HttpResponse]

POSTS_A_MINUTE = 400


def limited(view: View) -> View:
    def wrapper(request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            key, now = f"posts:{request.path}:{get_ip(request)}", time.time()
            # Two requests at once may count as one, which is close enough.
            recent = [moment for moment in cache.get(key, []) if moment > now - 60]
            if len(recent) >= POSTS_A_MINUTE:
                return render(request, "429.html", status=429)
            cache.set(key, [*recent, now], timeout=60)
        return view(request)

    return wrapper
