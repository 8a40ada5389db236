"""Which cards review and practice may show to the signed-in user, and how one is asked."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from courses.access import locked_lessons, readable_courses, readable_lessons
from courses.models import Course, Lesson
from markup.document import QuizRules
from quizzes.attempts import close_overdue
from quizzes.dealing import lay_out
from quizzes.history import Hidden, Taker, hidden_keys
from quizzes.models import Answer, Card, QuestionVersion
from quizzes.readiness import topic_of
from quizzes.review import FRESH, is_due, live_cards

PRACTICE_SIZE = 10


class CardRow(NamedTuple):
    id: int
    lesson_id: int
    version_id: int
    section: str
    lesson_topic: str


def _rows(cards: QuerySet[Card]) -> list[CardRow]:
    version, lesson = "question__versions", "question__lesson"
    rows = cards.values_list(
        "id", f"{lesson}_id", f"{version}__id", f"{version}__section", f"{lesson}__published__topic"
    )
    return [CardRow(*row) for row in rows]


def _shown(request: HttpRequest, rows: list[CardRow], only: Course | None = None) -> list[CardRow]:
    """Keep the cards whose lesson the user may read and whose key they may see."""
    if not rows:
        return []
    assert request.user.pk
    courses = [only] if only else readable_courses(request)
    course_ids = {course.pk for course in courses}
    locked = set().union(*(locked_lessons(request, course) for course in courses))
    lessons = Lesson.objects.filter(pk__in={row.lesson_id for row in rows})
    rules = {
        id_: QuizRules(**quiz)
        for id_, course_id, quiz in lessons.values_list("id", "course_id", "published__quiz")
        if course_id in course_ids and id_ not in locked
    }
    allowed = rules.keys() - hidden_keys(request.user.pk, rules).keys()
    return [row for row in rows if row.lesson_id in allowed]


def hidden_quizzes(request: HttpRequest) -> list[tuple[Lesson, Hidden]]:
    """The quizzes that the user has taken and that review leaves out, each with the reason."""
    assert request.user.pk
    taken = Taker(request.user.pk).attempts.submitted().values("lesson")
    lessons = readable_lessons(request).filter(pk__in=taken).order_by("title")
    lessons = lessons.select_related("published").only("title", "published__quiz")
    hidden = hidden_keys(request.user.pk, {each.pk: each.live_revision.rules for each in lessons})
    return [(lesson, hidden[lesson.pk]) for lesson in lessons if lesson.pk in hidden]


def open_cards(request: HttpRequest, course: Course | None = None) -> list[CardRow]:
    assert request.user.pk
    close_overdue(Taker(request.user.pk).attempts)
    cards = live_cards().filter(learner_id=request.user.pk)
    return _shown(request, _rows(cards.order_by("known", "due_at", "id")), course)


def due_cards(request: HttpRequest) -> list[CardRow]:
    assert request.user.pk
    close_overdue(Taker(request.user.pk).attempts)
    now = timezone.now()
    cards = live_cards().filter(is_due(now, now - FRESH), learner_id=request.user.pk)
    return _shown(request, _rows(cards.order_by("due_at", "id")))


def practice_cards(request: HttpRequest, course: Course, topic: str) -> list[int]:
    """Return the ids of the topic's weakest cards: missed ones, then the soonest due."""
    rows = open_cards(request, course)
    ids = [r.id for r in rows if topic_of(course.topics, r.section, r.lesson_topic) == topic]
    return ids[:PRACTICE_SIZE]


@dataclass
class Asked:
    """A card as a question. Its shuffle, and the stamp that names it, change with each answer."""

    card: Card
    answer: Answer
    stamp: str


def ask(row: CardRow) -> Asked:
    card = Card.objects.get(pk=row.id)
    versions = QuestionVersion.objects.select_related("revision")
    version = versions.defer("revision__source", "revision__parts").get(pk=row.version_id)
    stamp = salted_hmac(__name__, f"{card.pk} {version.pk} {card.answered_at}").hexdigest()
    [answer] = lay_out([version], int(stamp, 16), shuffle=version.revision.rules.shuffle)
    return Asked(card, answer, stamp)
