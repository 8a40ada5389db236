"""Reading and checking the `playground` blocks of a lesson. Needs no database."""

import hashlib
import json
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from pydantic import BeforeValidator

from playground.labs.goals import LabId, Step, listed_steps
from playground.setups import fences
from playground.setups.catalogue import scenario_named
from playground.setups.setup import Setup, merge
from playground.setups.validation import Checked, Keys, check_known, inside


class Try(Setup):
    """A solution or a near miss: a set-up, and what the learner does after "Send"."""

    answer: Keys | None = None
    action: Literal["accept", "decline", "cancel"] | None = None
    cancel: bool = False
    app_call: str = ""


class LabStep(Step):
    solution: Keys = {}
    near_misses: list[Keys] = []


class Block(Checked):
    keys: Keys = {}  # of the set-up that it starts with
    title: str = ""
    id: LabId = ""
    goal: Annotated[list[LabStep], BeforeValidator(listed_steps)] = []

    @cached_property
    def lab(self) -> str:
        """The key under which success is stored, if it is a lab."""
        if not self.goal:
            return ""
        conditions = json.dumps([step.when for step in self.goal], sort_keys=True)
        return self.id or hashlib.sha256(conditions.encode()).hexdigest()[:16]

    def try_at(self, index: int, changes: Keys) -> Try:
        """A try at a step starts from the set-up that the earlier solutions left."""
        keys = self.keys
        for step in self.goal[:index]:
            keys = merge(keys, step.solution)
        setup = {key: value for key, value in keys.items() if key in Setup.model_fields}
        return Try.from_keys(merge(setup, changes))


@lru_cache(maxsize=1024)
def read_block(source: str) -> Block:
    """Raises SetupError."""
    keys = fences.load(source)
    own = {name: keys.pop(name, None) for name in ("title", "id", "goal")}
    check_known(keys, [*own, "scenario", *Setup.model_fields])
    if (name := keys.pop("scenario", None)) is not None:
        scenario = scenario_named(str(name))
        keys = merge(scenario.keys, keys)
        own["title"] = own["title"] or scenario.title
    Setup.from_keys(keys)
    block = Block.from_keys(own | {"keys": keys})
    for index, step in enumerate(block.goal):
        with inside("goal", index, "solution"):
            block.try_at(index, step.solution)
        for number, miss in enumerate(step.near_misses):
            with inside("goal", index, "near_misses", number):
                block.try_at(index, miss)
    return block
