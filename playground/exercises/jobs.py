"""What the runner is given for one press of "Run" or "Check". It never has the solution."""

import re
from typing import Any

from playground.exercises.blocks import Block
from playground.exercises.server_requests import FIRST_PORT, address_of

SECONDS = 10  # how long a job may run
IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


def check_job(block: Block, code: str) -> dict[str, Any]:
    requests = [stage.request for stage in block.stages if stage.request]
    as_program = len(requests) < len(block.stages)
    checks = {"checking": True, "tests": block.tests}
    return _job(block, code) | checks | {"requests": requests, "as_program": as_program}


def run_job(block: Block, code: str, request: dict[str, Any] | None) -> dict[str, Any]:
    """Send the request or, with none, run the code as a program."""
    requests = [request] if request else []
    checks = {"checking": False, "tests": ""}
    return _job(block, code) | checks | {"requests": requests, "as_program": not request}


def _job(block: Block, code: str) -> dict[str, Any]:
    imports = imports_of(block, code)
    return {
        "file": block.file,
        "code": code,
        "files": block.files,
        "vary": block.vary,
        "servers": {FIRST_PORT + index: file for index, file in enumerate(block.servers)},
        "address": address_of(0),
        "imports": imports,
        "uses_mcp": "mcp" in imports or "httpx2" in imports,
        "seconds": SECONDS,
    }


def imports_of(block: Block, code: str) -> list[str]:
    """Return the top-level modules that a job may import, to fetch only their bundles."""
    modules = {"mcp"} if block.servers else set()
    sources = "\n".join([code, block.tests, block.vary, *block.files.values()])
    for one, several in IMPORT.findall(sources):
        modules.update(re.findall(r"(?:^|,)\s*(\w+)", one or several))
    return sorted(modules)
