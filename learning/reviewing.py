"""Which cards review and practice may show to the user."""

from django.db.models import F, QuerySet
from django.http import HttpRequest

from courses.access import readable_lessons
from courses.models import Course
from markup.document import QuizRules
from quizzes.models import Card
from quizzes.readiness import topic_of
from quizzes.review import is_due, reviewable

PRACTICE_SIZE = 10


def open_cards(request: HttpRequest) -> QuerySet[Card]:
    """The signed-in user's cards whose lesson they may read and whose key they may see."""
    assert request.user.pk
    taken = readable_lessons(request).filter(attempts__learner_id=request.user.pk)
    rows = taken.values_list("id", "published_id", "published__quiz")
    quizzes = {id_: (revision_id, QuizRules(**quiz)) for id_, revision_id, quiz in rows}
    return reviewable(request.user.pk, quizzes).annotate(version_id=F("question__versions__id"))


def due_cards(request: HttpRequest) -> QuerySet[Card]:
    return open_cards(request).filter(is_due()).order_by("due_at", "id")


def practice_cards(request: HttpRequest, course: Course, topic: str) -> list[int]:
    """Return the ids of the topic's weakest cards: missed ones, then the soonest due."""
    cards = open_cards(request).filter(question__lesson__course=course)
    rows = cards.order_by("known", "due_at", "id").values_list(
        "id", "question__versions__section", "question__lesson__published__topic"
    )
    wanted = [id_ for id_, *place in rows if topic_of(course.topics, *place) == topic]
    return wanted[:PRACTICE_SIZE]
