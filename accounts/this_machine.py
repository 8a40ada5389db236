"""The names and addresses of the machine that Parley runs on."""

import socket
from contextlib import suppress


def network_address() -> str | None:
    """Return this machine's address on its network, if it has one."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        # Connecting a datagram socket sends nothing: it only asks the kernel for a route.
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    return None


def own_addresses() -> list[str]:
    name = socket.gethostname()
    return [host for host in (name, f"{name}.local", network_address()) if host]


def is_loopback(host: str | None) -> bool:
    return host in ("localhost", "::1", "0.0.0.0", "::") or (host or "").startswith("127.")
