"""The sandbox as a process: bind, give up everything else, serve."""

import argparse
import logging
import os
import socket
import sys
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from sandbox import PARENT
from sandbox.confinement import confine


def main(app: ASGIApp) -> None:
    parser = argparse.ArgumentParser(prog="python -m sandbox", description="Run the MCP sandbox.")
    parser.add_argument("--socket", type=Path, help="listen on this Unix socket, not on TCP")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8001)
    parser.add_argument("--exit-with-parent", action="store_true")
    options = parser.parse_args()

    try:
        listener = _bind(options.socket, options.host, options.port)
    except (OSError, OverflowError) as error:
        place = options.socket or f"{options.host}:{options.port}"
        sys.exit(f"The sandbox cannot listen on {place}: {error}")

    # The SDK warns about each mistake a client makes, and here learners make them on purpose.
    logging.basicConfig(level=logging.ERROR, format="sandbox: %(message)s")
    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=60,
    )
    config.load()
    if gaps := confine():
        print(f"This system cannot stop the sandbox from {' or '.join(gaps)}.", file=sys.stderr)
    _Server(config, PARENT if options.exit_with_parent else None).run([listener])


def _bind(path: Path | None, host: str, port: int) -> socket.socket:
    if path is None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    if path.is_socket():
        path.unlink()
    os.umask(0o177)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    return listener


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, parent: int | None) -> None:
        super().__init__(config)
        self.parent = parent

    async def on_tick(self, counter: int) -> bool:
        orphaned = self.parent is not None and os.getppid() != self.parent
        return orphaned or await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # There is nothing to save, and an open stream would never finish by itself.
        os._exit(0)
