"""The limit on one IP address, and the cache in which it and allauth's limits are counted."""

import time
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from django.core.cache import cache
from django.core.cache.backends import db
from django.db import OperationalError, connection, transaction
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
    """allauth's own limit on an address takes a lock, which turns away a class in a rush."""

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


class DatabaseCache(db.DatabaseCache):
    def add(self, *args: Any, **kwargs: Any) -> bool:
        """Django answers False for a failed write too, which to allauth is a limit reached."""
        failures = []

        def watch(execute: Any, *statement: Any) -> Any:
            try:
                return execute(*statement)
            except OperationalError as error:
                failures.append(error)
                raise

        # With a transaction of ours around Django's, a commit that fails does so out here.
        with transaction.atomic(), connection.execute_wrapper(watch):
            added = super().add(*args, **kwargs)
            if failures:
                raise failures[0]
        return added
