"""Column charts, laid out in percent so that their text keeps its size at any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

MAX_LABELS = 10


class Column(NamedTuple):
    x: str
    y: str
    width: str
    height: str
    series: int
    title: str


@dataclass
class Chart:
    """Counts of learners, by category."""

    title: str
    note: str
    category: str
    names: Sequence[str]  # of the categories, in full
    labels: Sequence[str]  # under the axis
    series: dict[str, list[int]]

    @property
    def top(self) -> int:
        """A round, even number that no count exceeds."""
        most = max((count for counts in self.series.values() for count in counts), default=0)
        step = 2 * 10 ** max(len(str(most)) - 2, 0)
        return max(2, step * math.ceil(most / step))

    @property
    def gridlines(self) -> list[tuple[int, int]]:
        return [(0, self.top), (50, self.top // 2), (100, 0)]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        slot, every = 100 / len(self.labels), math.ceil(len(self.labels) / MAX_LABELS)
        return [(round((n + 0.5) * slot, 2), text) for n, text in enumerate(self.labels)][::every]

    @property
    def columns(self) -> list[Column]:
        slot, top = 100 / len(self.names), self.top
        width = 0.8 * slot / len(self.series)
        columns = []
        for number, (series, counts) in enumerate(self.series.items()):
            for n, count in enumerate(counts):
                x, height = (n + 0.1) * slot + number * width, 100 * count / top
                box = (f"{share:.2f}%" for share in (x, 100 - height, width, height))
                columns.append(Column._make([*box, number, f"{self.names[n]}. {series}: {count}"]))
        return columns

    @property
    def rows(self) -> list[tuple[str, list[int]]]:
        counts = self.series.values()
        return [(name, [each[n] for each in counts]) for n, name in enumerate(self.names)]
