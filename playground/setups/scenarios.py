"""The named set-ups of scenarios.yml."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from playground.setups.checks import Keys


@dataclass(frozen=True)
class Scenario:
    name: str
    group: str
    title: str
    about: str
    keys: Keys


_GROUPS = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"))
SCENARIOS = {
    name: Scenario(name, group, keys.pop("title"), keys.pop("about"), keys)
    for group, scenarios in _GROUPS.items()
    for name, keys in scenarios.items()
}
