"""What the runner is given for one press of "Run" or "Check". It never has the solution."""

import re
from typing import Any

from playground.exercises.blocks import Block, Send
from playground.protocol import OLD_VERSION

SECONDS = 10  # how long a job may run
FIRST_PORT = 8000
IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


def check_job(block: Block, code: str) -> dict[str, Any]:
    sends = [stage.request for stage in block.stages if stage.request]
    as_program = len(sends) < len(block.stages)
    return _job(block, code, sends, as_program) | {"checking": True, "tests": block.tests}


def run_job(block: Block, code: str, send: Send | None) -> dict[str, Any]:
    """Send the request or, with none, run the code as a program."""
    return _job(block, code, [send] if send else [], as_program=not send)


def _job(block: Block, code: str, sends: list[Send], as_program: bool) -> dict[str, Any]:
    imports, addresses = imports_of(block, code), addresses_of(block)
    return {
        "checking": False,
        "tests": "",
        "requests": [_request(send) for send in sends],
        "as_program": as_program,
        "file": block.file,
        "code": code,
        "files": block.files,
        "vary": block.vary,
        "servers": dict(enumerate(block.servers, start=FIRST_PORT)),
        # Requests go to the learner's server if they write one, and else to the first.
        "address": addresses.get(block.file) or next(iter(addresses.values()), ""),
        "imports": imports,
        "uses_mcp": "mcp" in imports or "httpx2" in imports,
        "seconds": SECONDS,
    }


def _request(send: Send) -> dict[str, Any]:
    # What the client says when the server asks the user. With none, it does not offer to ask.
    reply: dict[str, Any] | None = None
    if send.action:
        reply = {"action": send.action}
    elif send.answer is not None:
        reply = {"action": "accept", "content": send.answer}
    return {
        "method": send.method,
        "params": send.params,
        "extensions": send.client,
        "headers": send.headers,
        "legacy": send.version == OLD_VERSION,
        "reply": reply,
    }


def addresses_of(block: Block) -> dict[str, str]:
    ports = enumerate(block.servers, start=FIRST_PORT)
    return {file: f"http://localhost:{port}/mcp" for port, file in ports}


def imports_of(block: Block, code: str) -> list[str]:
    """Return the top-level modules that a job may import, to fetch only their bundles."""
    modules = {"mcp"} if block.servers else set()
    sources = "\n".join([code, block.tests, block.vary, *block.files.values()])
    for one, several in IMPORT.findall(sources):
        modules.update(re.findall(r"(?:^|,)\s*(\w+)", one or several))
    return sorted(modules)
