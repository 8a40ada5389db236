"""Moving what someone did as a visitor into their account."""

from dataclasses import replace

from django.db import IntegrityError, transaction

from accounts.models import User
from courses.models import Lesson
from quizzes.attempts import CHANGED, NotTaken, insert_attempt, new_attempt
from quizzes.changes import Changes
from quizzes.dealing import Ticket, dealt_with
from quizzes.history import History, Taker, is_restricted, read_history
from quizzes.models import Attempt
from quizzes.results import store_results
from quizzes.review import record_answers


def _lock(learner_id: int) -> None:
    """Two claims take turns, or both would pick the same next number."""
    User.objects.select_for_update(no_key=True).only("id").get(pk=learner_id)


def claim_attempts(visitor: str, learner_id: int) -> None:
    """Move a visitor's attempts into their account, where the quiz still allows them."""
    lesson_ids = set(Taker(None, visitor).attempts.values_list("lesson", flat=True))
    for lesson_id in sorted(lesson_ids):
        try:
            _claim_quiz(visitor, learner_id, lesson_id)
        except IntegrityError:  # another device has just taken the next number
            _claim_quiz(visitor, learner_id, lesson_id)


@transaction.atomic
def _claim_quiz(visitor: str, learner_id: int, lesson_id: int) -> None:
    """A transaction for each quiz, since attempts must be locked before the standing."""
    _lock(learner_id)
    made = Taker(None, visitor).attempts.filter(lesson=lesson_id).locked()
    lesson = Lesson.objects.live().filter(pk=lesson_id).first()
    for attempt in made:
        if lesson is None or is_restricted(lesson.live_revision.rules):
            continue
        history = read_history(Taker(learner_id), lesson.pk, lesson.live_revision.rules, lock=True)
        if history.closes_at:  # signing out is no way round the close
            continue
        attempt.learner_id, attempt.visitor, attempt.number = learner_id, "", history.next_number
        if under_way := history.open:
            if not attempt.submitted_at:
                continue
            # The attempt under way stays the last.
            attempt.number, under_way.number = under_way.number, attempt.number
            under_way.save(update_fields=["number"])
        attempt.save()
        store_results(lesson, [learner_id])
        if attempt.submitted_at:
            record_answers(attempt)
    made.delete()


@transaction.atomic
def claim_form(
    learner_id: int, lesson: Lesson, ticket: Ticket, changes: Changes
) -> tuple[Ticket, Changes]:
    """Turn a form that was opened before signing in into one for the learner's own attempt."""
    taker, rules = Taker(learner_id), lesson.live_revision.rules
    shown_in = lesson.revisions.filter(pk=ticket.revision_id).only("quiz").first()
    if shown_in is None or shown_in.rules != rules or is_restricted(rules):
        raise NotTaken(CHANGED)
    _lock(learner_id)
    history = read_history(taker, lesson.pk, rules)
    if history.closes_at:
        raise NotTaken(CHANGED)
    if _attempt_since(history, ticket) is None:
        own = replace(ticket, number=history.next_number)
        insert_attempt(new_attempt(taker, lesson, own, dealt_with(lesson.course, ticket, rules)))
        history = read_history(taker, lesson.pk, rules)
    attempt = history.attempts[-1]

    # The account's own attempt may show the same choices in another order.
    stored = {answer.version_id: answer for answer in attempt.paper}
    answers = {}
    for shown in dealt_with(lesson.course, ticket, rules):
        if shown.version_id not in stored:
            raise NotTaken(CHANGED)
        if given := changes.answers.get(shown.position):
            kind, order = shown.version.kind, stored[shown.version_id].order
            values = kind.values(given.response_to(shown), order)
            answers[shown.position] = given._replace(values=values)
    return Ticket.of(attempt), replace(changes, answers=answers)


def _attempt_since(history: History, ticket: Ticket) -> Attempt | None:
    """The last attempt, unless it was over before the form was shown."""
    last = history.attempts[-1] if history.attempts else None
    if last and last.submitted_at and last.submitted_at.timestamp() < ticket.shown_at:
        return None
    return last
