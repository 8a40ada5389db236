"""How strong a learner is in each of a course's topics. docs/learner.md gives the formula."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Case, Count, Expression, F, Q, When
from django.utils import timezone

from courses.cache import per_version
from courses.models import Course
from markup.document import QuizRules
from quizzes.attempts import close_overdue
from quizzes.history import Hidden, is_restricted, restricted_histories
from quizzes.models import Attempt, Card, QuestionVersion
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

    def add(self, cards: int, *, known: bool, due: bool, cooled: bool) -> None:
        self.answered += cards
        self.known += cards * known
        self.faded += cards * (known and due)
        self.improvable += cards * (cooled and (due or not known))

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

    topics: list[tuple[str, float, int]]  # name, weight and number of questions, heaviest first
    places: dict[int, tuple[int, int | None]]  # by question: its lesson, and its topic's rank
    rules: dict[int, QuizRules]  # by lesson, where the key may be hidden


@per_version
def read_syllabus(course: Course) -> Syllabus:
    ranked = sorted(course.topics.items(), key=lambda item: (-item[1], item[0]))
    names = [name for name, _ in ranked]
    quizzes = course.lessons.live().filter(published__question_count__gt=0)
    columns = "id", "published", "published__topic", "published__question_sections"
    ranks: dict[tuple[int, str], int] = {}  # by revision and heading
    lessons, rules, questions = {}, {}, [0] * len(names)
    for id_, revision, topic, sections, quiz in quizzes.values_list(*columns, "published__quiz"):
        lessons[revision], rules[id_] = id_, QuizRules(**quiz)
        for section, count in sections.items():
            if name := topic_of(names, section, topic):
                ranks[revision, section] = names.index(name)
                questions[names.index(name)] += count
    versions = QuestionVersion.objects.filter(revision__in=lessons)
    places = {
        question: (lessons[revision], ranks.get((revision, section)))
        for question, revision, section in versions.values_list("question", "revision", "section")
    }
    rules = {id_: each for id_, each in rules.items() if is_restricted(each)}
    topics = [(name, weight, n) for (name, weight), n in zip(ranked, questions, strict=True)]
    return Syllabus(topics, places, rules)


def _hidden(learner_ids: list[int], rules: dict[int, QuizRules]) -> dict[tuple[int, int], Hidden]:
    """Like `hidden_keys`, but grades on the way the exams whose time is up."""
    histories = restricted_histories(learner_ids, rules)
    if late := [h.open.pk for h in histories.values() if h.open and h.open.is_late]:
        close_overdue(Attempt.objects.filter(pk__in=late))
        histories = restricted_histories(learner_ids, rules)
    return {pair: history.hidden for pair, history in histories.items() if history.hidden}


def readiness_of(
    course: Course, learner_ids: list[int], begun: Collection[str] | None = None
) -> dict[int, Readiness]:
    """With the quizzes that each has yet to take. `begun`, a standing's quizzes, saves queries."""
    syllabus = read_syllabus(course)
    asking = {lesson_id for lesson_id, rank in syllabus.places.values() if rank is not None}
    if begun is not None:
        if not begun:
            return _unanswered(syllabus, learner_ids, asking)
        rules = {id_: each for id_, each in syllabus.rules.items() if str(id_) in begun}
        syllabus = syllabus._replace(rules=rules)
    return _tally(syllabus, learner_ids, F("question"), asking)


def strengths_of(syllabus: Syllabus, learner_ids: list[int]) -> dict[int, Readiness]:
    """For many learners. The database counts as one question all those that count alike."""
    alike = defaultdict(list)
    for question, (lesson_id, rank) in syllabus.places.items():
        alike[lesson_id if lesson_id in syllabus.rules else None, rank].append(question)
    first = Case(*(When(question__in=ids, then=ids[0]) for ids in alike.values()), default=0)
    return _tally(syllabus, learner_ids, first, set())


def _unanswered(
    syllabus: Syllabus, learner_ids: list[int], untaken: set[int]
) -> dict[int, Readiness]:
    return {
        learner_id: Readiness([Topic(*topic) for topic in syllabus.topics], set(untaken))
        for learner_id in learner_ids
    }


def _tally(
    syllabus: Syllabus, learner_ids: list[int], question: Expression | F, untaken: set[int]
) -> dict[int, Readiness]:
    """Counts only the questions whose key the learner may see, so that it gives none away."""
    hidden, now = _hidden(learner_ids, syllabus.rules), timezone.now()
    result = _unanswered(syllabus, learner_ids, untaken)
    cards = Card.objects.filter(learner__in=learner_ids).annotate(
        asked=question, due=Q(due_at__lte=now), cooled=Q(answered_at__lte=now - FRESH)
    )
    groups = cards.values_list("learner", "asked", "question__voided", "known", "due", "cooled")
    for learner_id, asked, voided, known, due, cooled, count in groups.annotate(n=Count("*")):
        if asked not in syllabus.places:
            continue
        own, (lesson_id, rank) = result[learner_id], syllabus.places[asked]
        own.untaken.discard(lesson_id)
        if rank is None:
            continue
        if reason := hidden.get((learner_id, lesson_id)):
            own.hidden[lesson_id] = reason
        elif voided:
            own.topics[rank].questions -= count
        else:
            own.topics[rank].add(count, known=known, due=due, cooled=cooled)
    return result
