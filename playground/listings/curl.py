"""A request as a POSIX shell command that gets the same answer through the site."""

import shlex
from dataclasses import replace

from playground.client import requests
from playground.exchanges import Exchange, Request


def command_for(exchange: Exchange, origin: str) -> str:
    """The playground ends its sessions, so a request in one comes after a handshake of its own."""
    request = requests.repeatable(exchange)
    if not exchange.handshake or not requests.leaves_blank(request, requests.SESSION):
        return _curl("-giN", request, origin)
    initialize = requests.repeatable(exchange.handshake)
    find_id = "tr -d '\\r' | sed -n 's/^[Mm]cp-[Ss]ession-[Ii]d: //p'"
    commands = [f"session=$({_curl('-gis', initialize, origin)} |\n  {find_id})"]
    if exchange.method != "notifications/initialized":
        commands.append(_curl("-gs", requests.initialized_after(initialize), origin, "$session"))
    commands.append(_curl("-giN", request, origin, "$session"))
    return "\n".join(commands)


def _curl(options: str, request: Request, origin: str, session: str = "") -> str:
    request = replace(request, headers=requests.relayable(request.headers))
    address = shlex.quote(origin + request.target)
    lines = [f"curl {options} -X {shlex.quote(request.http_method)} {address}"]
    lines += [f"-H {_header(name, value, session)}" for name, value in request.headers]
    given = {name.lower() for name, _ in request.headers}
    added = ("Accept", "Content-Type") if request.body else ("Accept",)
    # To curl, `Name:` means that it must not add such a header of its own.
    lines += [f"-H {name}:" for name in added if name.lower() not in given]
    if request.body:
        lines.append(f"--data-raw {shlex.quote(request.body)}")
    return " \\\n  ".join(lines)


def _header(name: str, value: str, session: str) -> str:
    if session and value == requests.SESSION:
        return f'{shlex.quote(f"{name}: ")}"{session}"'
    if not value:
        return shlex.quote(f"{name};")
    if value.isascii():
        return shlex.quote(f"{name}: {value}")
    # A header travels as Latin-1, and a terminal would type UTF-8.
    escaped = "".join(_for_printf(character) for character in f"{name}: {value}")
    return f'"$(printf %b {shlex.quote(escaped)})"'


def _for_printf(character: str) -> str:
    is_plain = character.isascii() and character != "\\"
    return character if is_plain else f"\\0{ord(character):03o}"
