"""How strong a learner is in each of a course's topics. docs/learner.md gives the formula."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Case, Count, F, Q, When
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


class Cards(NamedTuple):
    """Counts of a learner's cards for one question, or for several that count as it does."""

    learner_id: int
    question_id: int
    answered: int
    right: int
    faded: int
    improvable: int


@dataclass
class Topic:
    name: str
    weight: float
    questions: int = 0
    answered: int = 0
    known: int = 0
    faded: int = 0  # known once, and now due for review
    improvable: int = 0  # a right answer now would raise the strength

    def add(self, cards: Cards) -> None:
        self.answered += cards.answered
        self.known += cards.right
        self.faded += cards.faded
        self.improvable += cards.improvable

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


class LeftOut(NamedTuple):
    """Readiness counts no void question, and gives no hidden key away."""

    hidden: dict[tuple[int, int], Hidden]  # by learner and lesson
    void: set[int]


class Syllabus(NamedTuple):
    """A course's topics, and the published questions that have one."""

    topics: list[Topic]  # the heaviest first, with nothing answered
    ranks: dict[int, int]  # by question, its place among `topics`
    lessons: dict[int, int]  # by question

    def unanswered(self) -> Readiness:
        return Readiness([Topic(each.name, each.weight, each.questions) for each in self.topics])

    def add(self, readiness: Readiness, cards: Cards, left_out: LeftOut) -> None:
        if cards.question_id not in self.ranks:
            return
        topic = readiness.topics[self.ranks[cards.question_id]]
        lesson_id = self.lessons[cards.question_id]
        if reason := left_out.hidden.get((cards.learner_id, lesson_id)):
            readiness.hidden[lesson_id] = reason
        elif cards.question_id in left_out.void:
            topic.questions -= cards.answered
        else:
            topic.add(cards)


@per_version
def read_syllabus(course: Course) -> Syllabus:
    names = sorted(course.topics, key=lambda name: (-course.topics[name], name))
    syllabus = Syllabus([Topic(name, course.topics[name]) for name in names], {}, {})
    quizzes = course.lessons.live().filter(published__question_count__gt=0)
    versions = QuestionVersion.objects.filter(revision__in=quizzes.values("published"))
    rows = versions.values_list("question", "revision__lesson", "section", "revision__topic")
    for question_id, lesson_id, section, lesson_topic in rows:
        if name := topic_of(names, section, lesson_topic):
            rank = names.index(name)
            syllabus.topics[rank].questions += 1
            syllabus.ranks[question_id] = rank
            syllabus.lessons[question_id] = lesson_id
    return syllabus


def readiness_of(
    course: Course, learner_id: int, begun: Collection[str] | None = None
) -> Readiness:
    """With what to do next. `begun`, the quizzes of their standing, saves queries."""
    rules = restricted_quizzes(course)
    if begun is not None:
        rules = {id_: each for id_, each in rules.items() if str(id_) in begun}
    syllabus = read_syllabus(course)
    readiness = syllabus.unanswered()
    readiness.untaken = set(syllabus.lessons.values())
    if begun is None or begun:
        left_out = _left_out(course, [learner_id], rules)
        for cards in _count_cards([learner_id], F("question")):
            syllabus.add(readiness, cards, left_out)
            readiness.untaken.discard(syllabus.lessons.get(cards.question_id, 0))
    return readiness


def strengths_of(course: Course, learner_ids: list[int]) -> dict[int, Readiness]:
    """The same figures for many learners, without what to do next."""
    syllabus = read_syllabus(course)
    left_out = _left_out(course, learner_ids, restricted_quizzes(course))
    strengths = {learner_id: syllabus.unanswered() for learner_id in learner_ids}
    if syllabus.ranks:
        for cards in _count_cards(learner_ids, _first_alike(syllabus, left_out)):
            syllabus.add(strengths[cards.learner_id], cards, left_out)
    return strengths


def _left_out(course: Course, learner_ids: list[int], rules: dict[int, QuizRules]) -> LeftOut:
    """An exam whose time is up is marked first."""
    histories = restricted_histories(learner_ids, rules)
    if late := [h.open.pk for h in histories.values() if h.open and h.open.is_late]:
        close_overdue(Attempt.objects.filter(pk__in=late))
        histories = restricted_histories(learner_ids, rules)
    hidden = {pair: reason for pair, history in histories.items() if (reason := history.hidden)}
    void = Question.objects.filter(lesson__course=course, voided=True)
    return LeftOut(hidden, set(void.values_list("pk", flat=True)))


def _first_alike(syllabus: Syllabus, left_out: LeftOut) -> Case:
    """For a card, the first question that counts as its own does. A cohort then has few rows."""
    hiding = {lesson_id for _, lesson_id in left_out.hidden}
    alike = defaultdict(list)
    for question_id, rank in syllabus.ranks.items():
        lesson_id = syllabus.lessons[question_id]
        hiding_in = lesson_id if lesson_id in hiding else None
        alike[rank, hiding_in, question_id in left_out.void].append(question_id)
    return Case(*(When(question__in=ids, then=ids[0]) for ids in alike.values()))


def _count_cards(learner_ids: list[int], question: F | Case) -> Iterable[Cards]:
    now = timezone.now()
    known, due = Q(known=True), Q(due_at__lte=now)
    cooled = Q(answered_at__lte=now - FRESH)
    groups = Card.objects.filter(learner__in=learner_ids).values_list("learner", question)
    rows = groups.annotate(
        answered=Count("*"),
        right=Count("known", filter=known),
        faded=Count("known", filter=known & due),
        improvable=Count("known", filter=cooled & (due | ~known)),
    )
    return map(Cards._make, rows)
