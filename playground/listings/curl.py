"""A request as a POSIX shell command that gets the same answer through the site."""

import shlex

from playground.client import requests
from playground.exchanges import Exchange, Request
from playground.setups.setup import Setup


def command_for(exchange: Exchange, setup: Setup, origin: str) -> str:
    """The playground ends its sessions, so a request in one comes after a handshake of its own."""
    first, *later = requests.with_handshake(requests.repeatable(exchange), setup)
    if not later:
        return _curl("-giN", first, origin)
    find_id = "tr -d '\\r' | sed -n 's/^[Mm]cp-[Ss]ession-[Ii]d: //p'"
    commands = [f"session=$({_curl('-gis', first, origin)} |\n  {find_id})"]
    commands += [_curl("-gs", request, origin) for request in later[:-1]]
    return "\n".join([*commands, _curl("-giN", later[-1], origin)])


def _curl(options: str, request: Request, origin: str) -> str:
    address = shlex.quote(origin + request.target)
    lines = [f"curl {options} -X {shlex.quote(request.http_method)} {address}"]
    lines += [f"-H {_header(name, value)}" for name, value in request.headers]
    given = {name.lower() for name, _ in request.headers}
    added = ("Accept", "Content-Type") if request.body else ("Accept",)
    # To curl, `Name:` means that it must not add such a header of its own.
    lines += [f"-H {name}:" for name in added if name.lower() not in given]
    if request.body:
        lines.append(f"--data-raw {shlex.quote(request.body)}")
    return " \\\n  ".join(lines)


def _header(name: str, value: str) -> str:
    if value == requests.SESSION:
        return f'{shlex.quote(f"{name}: ")}"$session"'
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
