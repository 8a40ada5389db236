"""Readiness across a cohort. `quizzes.readiness` works out each learner's."""

from collections.abc import Iterable
from dataclasses import dataclass

from courses.models import Course
from quizzes.readiness import Readiness, Topic, read_syllabus, strengths_of
from teaching.cohorts import Cohort

WEAK = 50
BATCH = 1000


@dataclass
class TopicSummary:
    """Over those who have answered any of a topic, so that not starting is no weakness."""

    name: str
    weight: float
    learners: int = 0
    strength: float = 0  # their sum
    weak: int = 0

    def add(self, topic: Topic) -> None:
        if topic.answered:
            self.learners += 1
            self.strength += topic.strength
            if topic.percent < WEAK:
                self.weak += 1

    @property
    def percent(self) -> int | None:
        return round(100 * self.strength / self.learners) if self.learners else None


def summarise_topics(cohort: Cohort) -> list[TopicSummary]:
    ids = sorted(cohort.standings().values_list("learner", flat=True))
    batches = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    strengths = (each for batch in batches for each in strengths_of(cohort.course, batch).values())
    return add_up_topics(cohort.course, strengths)


def add_up_topics(course: Course, strengths: Iterable[Readiness]) -> list[TopicSummary]:
    summaries = [TopicSummary(topic.name, topic.weight) for topic in read_syllabus(course).topics]
    for readiness in strengths:
        for summary, topic in zip(summaries, readiness.topics, strict=True):
            summary.add(topic)
    return summaries
