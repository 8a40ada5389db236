"""Readiness across a cohort. `quizzes.readiness` works out each learner's."""

from collections.abc import Collection
from statistics import fmean
from typing import NamedTuple

from quizzes.readiness import Readiness

WEAK = 50


class TopicSummary(NamedTuple):
    name: str
    weight: float
    learners: int
    percent: int | None
    weak: int


def summarise_topics(readiness: Collection[Readiness]) -> list[TopicSummary]:
    """Each topic over those who have answered any of it, so that not starting is no weakness."""
    summaries = []
    for same in zip(*(each.topics for each in readiness), strict=True):
        begun = [topic for topic in same if topic.answered]
        mean = round(100 * fmean(topic.strength for topic in begun)) if begun else None
        weak = sum(topic.percent < WEAK for topic in begun)
        summaries.append(TopicSummary(same[0].name, same[0].weight, len(begun), mean, weak))
    return summaries
