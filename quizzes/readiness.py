"""How strong a learner is in each of a course's topics. docs/learner.md gives the formula."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db.models import Count, Q
from django.utils import timezone

from courses.models import Course
from markup.document import QuizRules
from quizzes.history import hidden_keys
from quizzes.review import FRESH, cards_in

# A topic needs this many answered questions, or all that it has, to reach full strength.
ENOUGH = 10


@dataclass
class Topic:
    name: str
    weight: float
    questions: int = 0
    answered: int = 0
    known: int = 0
    faded: int = 0  # known once, and now due for review
    improvable: int = 0  # a right answer now would raise the strength

    @property
    def strength(self) -> float:
        evidence = max(self.answered, min(ENOUGH, self.questions))
        return (self.known - self.faded / 2) / evidence if evidence else 0

    @property
    def percent(self) -> int:
        return round(100 * self.strength)


@dataclass
class Readiness:
    topics: list[Topic]
    untaken: set[int] = field(default_factory=set)  # lessons with a quiz still to take

    @property
    def percent(self) -> int:
        """The weighted total, over the topics that have questions."""
        asked = [topic for topic in self.topics if topic.questions]
        weight = sum(topic.weight for topic in asked)
        return round(100 * sum(t.weight * t.strength for t in asked) / weight) if weight else 0

    @property
    def answered(self) -> int:
        return sum(topic.answered for topic in self.topics)

    @property
    def questions(self) -> int:
        return sum(topic.questions for topic in self.topics)

    @property
    def to_practise(self) -> Topic | None:
        """The topic where practice would gain most now."""
        improvable = [topic for topic in self.topics if topic.improvable]
        return max(improvable, key=lambda t: t.weight * (1 - t.strength), default=None)


def topic_of(topics: Iterable[str], section: str, lesson_topic: str) -> str | None:
    """A heading that names a topic gives it to its questions. Otherwise the lesson's applies."""
    names = {name.casefold(): name for name in topics}
    return names.get(section.casefold()) or names.get(lesson_topic.casefold())


def readiness_of(course: Course, learner_ids: Collection[int]) -> dict[int, Readiness]:
    """Counts only the questions whose key the learner may see, so that it gives none away."""
    with_quiz = course.lessons.live().filter(published__question_count__gt=0)
    rows = with_quiz.values_list(
        "id", "published_id", "published__topic", "published__quiz", "published__question_sections"
    )
    topics: dict[tuple[int, str], str] = {}
    questions = dict.fromkeys(course.topics, 0)
    for lesson_id, _, lesson_topic, _, sections in rows:
        for section, count in sections.items():
            if name := topic_of(course.topics, section, lesson_topic):
                topics[lesson_id, section] = name
                questions[name] += count

    ranked = sorted(course.topics.items(), key=lambda item: (-item[1], item[0]))
    result = {
        learner_id: Readiness(
            [Topic(name, weight, questions[name]) for name, weight in ranked],
            {lesson_id for lesson_id, _ in topics},
        )
        for learner_id in learner_ids
    }
    hidden = hidden_keys(learner_ids, {row[0]: QuizRules(**row[3]) for row in rows})
    for learner_id, lesson_id, section, *counts in _counts(learner_ids, [row[1] for row in rows]):
        result[learner_id].untaken.discard(lesson_id)
        if (name := topics.get((lesson_id, section))) and (learner_id, lesson_id) not in hidden:
            topic = next(topic for topic in result[learner_id].topics if topic.name == name)
            topic.answered += counts[0]
            topic.known += counts[1]
            topic.faded += counts[2]
            topic.improvable += counts[3]
    return result


def _counts(
    learner_ids: Collection[int], revision_ids: list[int]
) -> Iterable[tuple[int, int, str, int, int, int, int]]:
    now = timezone.now()
    known, due = Q(known=True), Q(due_at__lte=now)
    return (
        cards_in(revision_ids)
        .filter(learner_id__in=learner_ids)
        .values_list("learner_id", "question__lesson_id", "question__versions__section")
        .annotate(
            answered=Count("id"),
            right=Count("id", filter=known),
            faded=Count("id", filter=known & due),
            improvable=Count("id", filter=(~known | due) & Q(answered_at__lte=now - FRESH)),
        )
    )
