"""A web worker: granian, with Django behind the gateway."""

import asyncio
import resource
import signal
import socket
from contextlib import suppress
from copy import deepcopy
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from django.utils.module_loading import import_string
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server.embed.asyncio import Server

from parley.serving.gateway import BLOCK, Gateway

MAX_CONNECTIONS = 10_000


def claim(host: str, port: int) -> tuple[str, int]:
    """Return the IP address and port to listen on, or say why they cannot be used."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # Workers share their port, and would share it with another Parley, so try it first.
        with socket.socket(family) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
            return trial.getsockname()[:2]
    except (OSError, OverflowError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise CommandError(f"Cannot listen on {host} port {port}: {cause}.") from None


def is_listening(address: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((address, port), timeout=1):
        return True
    return False


def load_application() -> Any:
    """Call it after static files are collected, since they are listed once, as it loads.

    It imports every view too, so that workers which are forked afterwards share the memory.
    """
    reverse("account_login")
    return import_string(settings.WSGI_APPLICATION)


def _allow_many_open_files() -> None:
    """Each connection is an open file, and the usual allowance is 1,024, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def serve_pages(address: str, port: int) -> None:
    """Answer requests until SIGTERM."""
    _allow_many_open_files()
    if connection.vendor == "postgresql":
        from parley.serving.pool import use_pool

        use_pool()
    else:
        # Each thread has its own page cache, of 2 MB by default, on top of the kernel's one.
        database: dict[str, Any] = settings.DATABASES["default"]
        database["OPTIONS"]["init_command"] += "; PRAGMA cache_size=-400"
    gateway = Gateway(load_application(), in_turns=connection.vendor == "sqlite")
    asyncio.run(_serve(gateway, address, port))


async def _serve(gateway: Gateway, address: str, port: int) -> None:
    server = Server(
        gateway,
        address=address,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(
            header_read_timeout=settings.CLIENT_TIMEOUT * 1000, max_buffer_size=BLOCK
        ),
        websockets=False,
        backlog=2048,
        backpressure=MAX_CONNECTIONS,
        log_level=LogLevels.error,
        log_dictconfig=deepcopy(settings.LOGGING),
    )
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, server.stop)
    await server.serve()
