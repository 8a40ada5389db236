"""Who is asking, as the site reports it, and how much they may send."""

from typing import Any

import pydantic_core
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

MAX_BODY = 64 * 1024
MAX_DEPTH = 32


def origin_of(request: Request) -> str:
    """The site's public address, such as `https://learn.example.org`."""
    scheme = request.headers.get("x-forwarded-proto", "http")
    return f"{scheme}://{request.headers.get('host', 'localhost')}"


def address_of(request: Request | None) -> str:
    return request.headers.get("x-forwarded-for", "") if request else ""


async def read_body(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise HTTPException(413, f"The body is larger than {MAX_BODY // 1024} KiB.")
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return body


def parse_json(text: bytes | str) -> Any:
    """Parse as the SDK does. Raises ValueError for what is not JSON."""
    value = pydantic_core.from_json(text)
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise HTTPException(400, f"The JSON is nested more than {MAX_DEPTH} levels deep.")
