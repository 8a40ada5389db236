"""The messages of one conversation, and the verdict that it has come to."""

from dataclasses import dataclass, field
from typing import Any

from playground.exchanges import Exchange, Message, Verdict
from playground.verdicts.answers import verdict_of
from playground.verdicts.mistakes import Explanation, explain

# Keys of a listing that a later verdict can rest on.
_LISTED = ("digest", "size", "frontmatter", "resourceUri")
# Discovery and listings come early, and a learner's program may make thousands of requests.
_EARLY = 40


@dataclass(kw_only=True)
class Transcript:
    log: list[Message] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)  # in the order that they ended
    advertised: dict[str, Any] | None = None  # the server's extensions, once they are known
    verdict: Verdict | None = None
    explanation: Explanation | None = None

    def conclude(self, exchange: Exchange, verdict: Verdict | None = None) -> None:
        """Take the verdict of an exchange, and mark the keys that decided it."""
        self.verdict = exchange.verdict = verdict or verdict_of(exchange)
        self.explanation = explain(exchange)
        exchange.marks = self.verdict.marks + (self.explanation.marks if self.explanation else ())
        announced = (*_LISTED, *exchange.declared, *(self.advertised or ()))
        for earlier in self.exchanges[:_EARLY]:
            if not earlier.verdict and earlier.succeeded:
                earlier.marks = tuple(mark for mark in exchange.marks if mark in announced)
