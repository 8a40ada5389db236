"""A mark that staff set for one answer. It survives a later regrade."""

from fractions import Fraction

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from quizzes.marking import SCORE_FIELDS, set_credit, set_score
from quizzes.models import Attempt
from quizzes.results import store_results
from quizzes.review import replay_answers
from teaching.regrades.applying import lock_quiz


@transaction.atomic
def override_mark(
    attempt: Attempt, position: int, credit: Fraction | None, reason: str, by: User
) -> None:
    """Set one answer's mark. Without a credit, the key marks it again."""
    lock_quiz(attempt.lesson)
    attempt = Attempt.objects.select_for_update().get(pk=attempt.pk)
    answers = attempt.paper
    [answer] = [each for each in answers if each.position == position]
    last = answer.overrides.last()
    sent_twice = last and (last.credit, last.reason) == (credit, reason)
    if sent_twice or (credit is None and not answer.overridden):
        return
    answer.overrides.create(credit=credit, reason=reason, instructor=by)
    answer.overridden = credit is not None
    answer.credit = credit or Fraction(0)
    set_credit(answer)
    answer.save(update_fields=["credit", "overridden"])
    set_score(attempt, answers)
    attempt.regraded_at = timezone.now()
    attempt.save(update_fields=["regraded_at", *SCORE_FIELDS])
    if attempt.learner_id:
        store_results(attempt.lesson, [attempt.learner_id])
        since = attempt.started_at
        replay_answers([attempt.learner_id], [answer.question_id], trusted_since=since)
