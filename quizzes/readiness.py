"""How strong a learner is in each of a course's topics. docs/learner.md gives the formula."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from courses.models import Course, Lesson
from courses.prepared import prepared
from markup.document import QuizRules
from quizzes.attempts import close_overdue
from quizzes.history import Hidden, restricted_histories
from quizzes.models import Attempt
from quizzes.review import FRESH, published_cards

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

    def add(self, answered: int, known: int, faded: int, improvable: int, voided: int) -> None:
        self.questions -= voided
        self.answered += answered
        self.known += known
        self.faded += faded
        self.improvable += improvable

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
    hidden: dict[int, Hidden] = field(default_factory=dict)  # lessons taken, but left out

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


def topic_of(topics: Collection[str], section: str, lesson_topic: str) -> str | None:
    """A heading that names a topic gives it to its questions. Otherwise the lesson's applies."""
    for wanted in (section.casefold(), lesson_topic.casefold()):
        for name in topics:
            if name.casefold() == wanted:
                return name
    return None


@prepared
def _quizzes(course_id: int) -> QuerySet[Lesson, Any]:
    lessons = Lesson.objects.live().filter(course_id=course_id, published__question_count__gt=0)
    return lessons.values_list(
        "id", "published__topic", "published__question_sections", "published__quiz"
    )


@prepared
def _counts(
    course_id: int, learner_ids: list[int], now: datetime, cooled: datetime
) -> QuerySet[Any, Any]:
    counts, due = Q(question__voided=False), Q(due_at__lte=now)
    known = counts & Q(known=True)
    return (
        published_cards()
        .filter(learner_id__in=learner_ids, question__lesson__course_id=course_id)
        .values_list("learner_id", "question__lesson_id", "question__versions__section")
        .annotate(
            answered=Count("id", filter=counts),
            right=Count("id", filter=known),
            faded=Count("id", filter=known & due),
            improvable=Count("id", filter=counts & (~known | due) & Q(answered_at__lte=cooled)),
            voided=Count("id", filter=~counts),
        )
    )


def _hidden(learner_ids: list[int], rules: dict[int, QuizRules]) -> dict[tuple[int, int], Hidden]:
    """Like `hidden_keys`, but grades on the way the exams whose time is up."""
    histories = restricted_histories(learner_ids, rules)
    if late := [h.open.pk for h in histories.values() if h.open and h.open.is_late]:
        close_overdue(Attempt.objects.filter(pk__in=late))
        histories = restricted_histories(learner_ids, rules)
    return {pair: history.hidden for pair, history in histories.items() if history.hidden}


def readiness_of(course: Course, learner_ids: list[int]) -> dict[int, Readiness]:
    """Counts only the questions whose key the learner may see, so that it gives none away."""
    ranked = sorted(course.topics.items(), key=lambda item: (-item[1], item[0]))
    names = [name for name, _ in ranked]
    places: dict[tuple[int, str], int] = {}  # a topic's rank, by lesson and heading
    questions, rules = [0] * len(names), {}
    for lesson_id, lesson_topic, sections, quiz in _quizzes(course.pk):
        rules[lesson_id] = QuizRules(**quiz)
        for section, count in sections.items():
            if name := topic_of(names, section, lesson_topic):
                places[lesson_id, section] = names.index(name)
                questions[names.index(name)] += count

    result = {
        learner_id: Readiness(
            [Topic(name, weight, questions[n]) for n, (name, weight) in enumerate(ranked)],
            {lesson_id for lesson_id, _ in places},
        )
        for learner_id in learner_ids
    }
    hidden, now = _hidden(learner_ids, rules), timezone.now()
    for learner_id, lesson_id, section, *counts in _counts(
        course.pk, learner_ids, now, now - FRESH
    ):
        result[learner_id].untaken.discard(lesson_id)
        if (lesson_id, section) not in places:
            continue
        if reason := hidden.get((learner_id, lesson_id)):
            result[learner_id].hidden[lesson_id] = reason
        else:
            result[learner_id].topics[places[lesson_id, section]].add(*counts)
    return result
