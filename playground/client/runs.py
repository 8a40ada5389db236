"""A run is one press of "Send", with all that follows from it."""

import secrets
from dataclasses import astuple, dataclass, field
from enum import StrEnum
from typing import Any, Self

from django.core import signing

from playground.client.recorder import Client
from playground.client.requests import SESSION, leaves_blank, raw_request
from playground.connection import Caller
from playground.exchanges import Exchange, Party, Request
from playground.setups.setup import Setup

RESUME_SECONDS = 3600
_CARRIED = ("last_id", "token", "session", "advertised", "id", "next", "held", "expects_app")
_CARRIED_BY_LAB = ("advanced", "unmet")


class Next(StrEnum):
    """What a run that is not over waits to do."""

    STREAM = "stream"  # send the request, and watch its answer
    POLL = "poll"
    WATCH = "watch"  # listen for a task's notifications
    INPUT = "input"
    APP = "app"


@dataclass
class Run(Client):
    id: str = field(default_factory=lambda: f"p-{secrets.token_hex(5)}")
    next: Next | None = None
    held: dict[str, Any] = field(default_factory=dict)  # what the next move needs
    app: dict[str, Any] | None = None  # an MCP App to show
    expects_app: bool = False
    reply: dict[str, Any] | None = None  # the answer that a shown app is waiting for
    # In a lab: whether the run has met a step and, if not, what its nearest exchange lacked.
    advanced: bool = False
    unmet: list[str] = field(default_factory=list)

    def wait(self, move: Next, **held: Any) -> None:
        self.next, self.held = move, held

    @property
    def label(self) -> str:
        return "Raw request" if self.setup.raw else f"{self.setup.method} {self.setup.name}"[:80]

    @property
    def is_over(self) -> bool:
        return self.next in (None, Next.APP)

    @property
    def parties(self) -> list[Party]:
        """The diagram's lifelines, from left to right."""
        setup = self.setup
        present = {
            Party.APP: self.expects_app or self.next == Next.APP,
            Party.AUTHORIZATION: setup.gets_token,
            Party.IDENTITY: setup.auth == "enterprise",
        }
        if setup.raw:
            request = raw_request(setup)
            present[Party.SERVER] = setup.gets_token or leaves_blank(request, SESSION)
            present[request.party] = True
        return [party for party in Party if present.get(party, True)]

    def sign(self) -> str:
        """Return what any host needs to go on with the run."""
        state = {name: getattr(self, name) for name in (*_CARRIED, *_CARRIED_BY_LAB)}
        state["setup"] = self.setup.to_keys()
        if self.handshake:
            state["handshake"] = astuple(self.handshake.sent)
        return signing.dumps(state, salt=__name__, compress=True)

    @classmethod
    def unsign(cls, caller: Caller, token: str) -> Self:
        """Raises BadSignature."""
        state = signing.loads(token, salt=__name__, max_age=RESUME_SECONDS)
        if "handshake" in state:
            answer = [("Mcp-Session-Id", state["session"])]
            state["handshake"] = Exchange(Request(*state["handshake"]), response_headers=answer)
        return cls(caller, Setup.from_keys(state.pop("setup")), **state)
