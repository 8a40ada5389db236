"""Which cards review and practice may show to the signed-in user, and how one is asked."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.signatures import signature
from courses.access import locked_lessons, readable_courses, readable_lessons
from courses.cache import per_version
from courses.models import Course, Lesson
from markup.document import QuizRules
from quizzes.attempts import close_overdue
from quizzes.dealing import lay_out
from quizzes.history import Hidden, Taker, hidden_keys, restricted_quizzes
from quizzes.models import Answer, Card, QuestionVersion
from quizzes.readiness import topic_of
from quizzes.review import is_due

PRACTICE_SIZE = 10


class LiveQuestion(NamedTuple):
    lesson_id: int
    version_id: int
    topic: str | None


class CardRow(NamedTuple):
    id: int
    question: LiveQuestion


@per_version
def _live_questions(course: Course) -> dict[int, LiveQuestion]:
    """By question."""
    published = course.lessons.live().values("published")
    versions = QuestionVersion.objects.filter(revision__in=published)
    rows = versions.values_list("question", "revision__lesson", "id", "section", "revision__topic")
    return {
        question_id: LiveQuestion(lesson_id, version_id, topic_of(course.topics, section, topic))
        for question_id, lesson_id, version_id, section, topic in rows
    }


def _shown(
    request: HttpRequest, cards: QuerySet[Card], courses: list[Course], *, only_due: bool = False
) -> list[CardRow]:
    """Keep the user's cards whose lesson they may read and whose key they may see."""
    assert request.user.pk
    close_overdue(Taker(request.user.pk).attempts)
    if only_due:  # by now, which includes the cards of an exam that has just been closed
        cards = cards.filter(is_due(timezone.now()))
    own = cards.filter(learner_id=request.user.pk, question__voided=False)
    found = list(own.values_list("id", "question_id", "question__lesson__course_id"))
    with_cards = {course_id for _, _, course_id in found}
    live: dict[int, LiveQuestion] = {}
    rules: dict[int, QuizRules] = {}
    left_out: set[int] = set()
    for course in courses:
        if course.pk in with_cards:
            live |= _live_questions(course)
            rules |= restricted_quizzes(course)
            left_out |= locked_lessons(request, course)
    rows = [CardRow(id_, live[question]) for id_, question, _ in found if question in live]
    at_stake = {row.question.lesson_id for row in rows} & rules.keys()
    left_out.update(hidden_keys(request.user.pk, {id_: rules[id_] for id_ in at_stake}))
    return [row for row in rows if row.question.lesson_id not in left_out]


def hidden_quizzes(request: HttpRequest) -> list[tuple[Lesson, Hidden]]:
    """The quizzes that the user has taken and that review leaves out, each with the reason."""
    assert request.user.pk
    taken = Taker(request.user.pk).attempts.submitted().values("lesson")
    lessons = readable_lessons(request).filter(pk__in=taken).order_by("title")
    lessons = lessons.select_related("published").only("title", "published__quiz")
    hidden = hidden_keys(request.user.pk, {each.pk: each.live_revision.rules for each in lessons})
    return [(lesson, hidden[lesson.pk]) for lesson in lessons if lesson.pk in hidden]


def open_cards(request: HttpRequest, course: Course | None = None) -> list[CardRow]:
    weakest_first = Card.objects.order_by("known", "due_at", "id")
    return _shown(request, weakest_first, [course] if course else readable_courses(request))


def due_cards(request: HttpRequest, courses: list[Course]) -> list[CardRow]:
    """`courses` are ones that the user may read."""
    return _shown(request, Card.objects.order_by("due_at", "id"), courses, only_due=True)


def practice_cards(request: HttpRequest, course: Course, topic: str) -> list[int]:
    """Return the ids of the topic's weakest cards: missed ones, then the soonest due."""
    ids = [row.id for row in open_cards(request, course) if row.question.topic == topic]
    return ids[:PRACTICE_SIZE]


@dataclass
class Asked:
    """A card as a question. Its shuffle, and the stamp that names it, change with each answer."""

    card: Card
    answer: Answer
    stamp: str
    language: str  # of its lesson


def ask(row: CardRow) -> Asked:
    card = Card.objects.get(pk=row.id)
    versions = QuestionVersion.objects.select_related("revision__lesson__course")
    version = versions.defer("revision__source", "revision__parts").get(pk=row.question.version_id)
    stamp = signature("review", f"{card.pk} {version.pk} {card.answered_at}")
    [answer] = lay_out([version], int(stamp, 16), shuffle=version.revision.rules.shuffle)
    language = version.revision.language or version.revision.lesson.course.language
    return Asked(card, answer, stamp, language)
