"""How strong a learner is in each of a course's topics. docs/learner.md gives the formula."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from courses.cache import per_version
from courses.models import Course
from markup.document import QuizRules
from quizzes.attempts import close_overdue
from quizzes.history import Hidden, restricted_histories, restricted_quizzes
from quizzes.models import Attempt, Card, Question, QuestionVersion
from quizzes.review import FRESH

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

    def add(self, *, known: bool, due: bool, cooled: bool) -> None:
        self.answered += 1
        if known:
            self.known += 1
        if known and due:
            self.faded += 1
        if cooled and (due or not known):
            self.improvable += 1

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


class Syllabus(NamedTuple):
    """A course's topics and published questions."""

    topics: list[Topic]  # the heaviest first, with nothing answered
    places: dict[int, tuple[int, int | None]]  # by question: its lesson, and its topic's rank

    def unanswered(self) -> Readiness:
        return Readiness([Topic(each.name, each.weight, each.questions) for each in self.topics])


@per_version
def read_syllabus(course: Course) -> Syllabus:
    names = sorted(course.topics, key=lambda name: (-course.topics[name], name))
    syllabus = Syllabus([Topic(name, course.topics[name]) for name in names], {})
    quizzes = course.lessons.live().filter(published__question_count__gt=0)
    versions = QuestionVersion.objects.filter(revision__in=quizzes.values("published"))
    rows = versions.values_list("question", "revision__lesson", "section", "revision__topic")
    for question_id, lesson_id, section, lesson_topic in rows:
        rank = None
        if name := topic_of(names, section, lesson_topic):
            rank = names.index(name)
            syllabus.topics[rank].questions += 1
        syllabus.places[question_id] = lesson_id, rank
    return syllabus


def _hidden(learner_ids: list[int], rules: dict[int, QuizRules]) -> dict[tuple[int, int], Hidden]:
    """By learner and lesson. Readiness leaves these quizzes out, so that it gives no key away.

    An exam whose time is up is marked first.
    """
    histories = restricted_histories(learner_ids, rules)
    if late := [h.open.pk for h in histories.values() if h.open and h.open.is_late]:
        close_overdue(Attempt.objects.filter(pk__in=late))
        histories = restricted_histories(learner_ids, rules)
    return {pair: history.hidden for pair, history in histories.items() if history.hidden}


def readiness_of(
    course: Course, learner_id: int, begun: Collection[str] | None = None
) -> Readiness:
    """With what to do next. `begun`, the quizzes of their standing, saves queries."""
    syllabus, now = read_syllabus(course), timezone.now()
    readiness = syllabus.unanswered()
    readiness.untaken = {id_ for id_, rank in syllabus.places.values() if rank is not None}
    if begun is not None and not begun:
        return readiness
    rules = restricted_quizzes(course)
    rules = {id_: each for id_, each in rules.items() if not begun or str(id_) in begun}
    hidden = _hidden([learner_id], rules)
    cards = Card.objects.filter(learner=learner_id).annotate(
        due=Q(due_at__lte=now), cooled=Q(answered_at__lte=now - FRESH)
    )
    rows = cards.values_list("question", "question__voided", "known", "due", "cooled")
    for question_id, voided, known, due, cooled in rows:
        lesson_id, rank = syllabus.places.get(question_id, (0, None))
        readiness.untaken.discard(lesson_id)
        if rank is None:
            continue
        if reason := hidden.get((learner_id, lesson_id)):
            readiness.hidden[lesson_id] = reason
        elif voided:
            readiness.topics[rank].questions -= 1
        else:
            readiness.topics[rank].add(known=known, due=due, cooled=cooled)
    return readiness


def strengths_of(course: Course, learner_ids: list[int]) -> dict[int, Readiness]:
    """The same figures for many learners, whose cards the database counts."""
    syllabus = read_syllabus(course)
    hidden = _hidden(learner_ids, restricted_quizzes(course))
    hiding = {lesson_id for _, lesson_id in hidden}
    void = Question.objects.filter(lesson__course=course, voided=True).only("id").in_bulk()
    # Questions count alike unless their topic differs, they are void, or someone's key is hidden.
    alike = defaultdict(list)
    for question_id, (lesson_id, rank) in syllabus.places.items():
        if rank is not None:
            hiding_in = lesson_id if lesson_id in hiding else 0
            alike[rank, hiding_in, question_id in void].append(question_id)

    result = {learner_id: syllabus.unanswered() for learner_id in learner_ids}
    own = Card.objects.filter(learner__in=learner_ids)
    for (rank, hiding_in, voided), question_ids in alike.items():
        by_learner = own.filter(question__in=question_ids).values_list("learner")
        counts = by_learner.annotate(
            answered=Count("*"),
            right=Count("known", filter=Q(known=True)),
            faded=Count("known", filter=Q(known=True, due_at__lte=timezone.now())),
        )
        for learner_id, answered, known, faded in counts:
            if (learner_id, hiding_in) in hidden:
                continue
            topic = result[learner_id].topics[rank]
            if voided:
                topic.questions -= answered
            else:
                topic.answered += answered
                topic.known += known
                topic.faded += faded
    return result
