"""Stored results are what a rebuild would make, and what the attempts say."""

import random
from datetime import timedelta
from fractions import Fraction
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from courses.models import Completion, Standing
from courses.progress import mark_complete, mark_not_complete
from courses.standings import catch_up, live_lessons
from playground.models import LabAttempt
from playground.progress import claim_labs, store_tries
from quizzes.attempts import (
    NotTaken,
    close_overdue,
    history_of,
    save_answers,
    start_attempt,
    submit_attempt,
)
from quizzes.changes import Changes, Given
from quizzes.claims import claim_attempts
from quizzes.dealing import Ticket, deal
from quizzes.history import Taker, read_history
from quizzes.models import Attempt, Result
from teaching.rebuilding import rebuild_course
from teaching.simulation import add_simulated_class
from tests.factories import client_of, make_lesson, make_user, publish, quiz
from tests.teaching.school import score, soup_of
from tests.teaching.test_regrading import form_of


def stored(course):
    catch_up(Standing.objects.all(), course.pk, live_lessons(course.pk))
    standings = Standing.objects.order_by("learner").values()
    results = Result.objects.order_by("learner", "lesson").values()
    return [row | {"id": None} for row in [*standings, *results]]


def rule(teach, lesson, page):
    """Apply the ruling that a page offers, if it offers one."""
    preview = teach.get(f"/teach/demo/questions/{lesson.slug}/{page}/")
    assert preview.status_code == 200
    if form := soup_of(preview).select_one("form.card"):
        assert teach.post(form["action"], form_of(preview)).status_code == 302


class Term:
    """Each `do_` method is one thing that can happen in a course."""

    def __init__(self, course, instructor, seed):
        self.course, self.teach, self.random = course, client_of(instructor), random.Random(seed)
        self.learners = [make_user(f"learner{n}") for n in range(2)]
        make_lesson(course, "Thirds", quiz(3))
        make_lesson(course, "Single", quiz(1))
        make_lesson(course, "Exam", quiz(2), front="quiz: {minutes: 5}")

    def step(self):
        actions = [name for name in dir(self) if name.startswith("do_")] + ["do_submit"] * 3
        lessons = self.course.lessons.order_by("pk")
        name, lesson = self.random.choice(actions), self.random.choice(list(lessons))
        if name == "do_archive" or not lesson.archived:
            try:
                getattr(self, name)(self.random.choice(self.learners), lesson)
            except NotTaken as refusal:
                return f"{name}: {refusal}"
        return name

    def begin(self, taker, lesson):
        history = history_of(taker, lesson)
        if not history.open:
            start_attempt(taker, lesson, deal(lesson, history.next_number, taker.learner_id)[0])
        return history_of(taker, lesson).open

    def guesses(self, attempt, at):
        changes = Changes(at)
        for answer in attempt.paper:
            changes.answers[answer.position] = Given([str(self.random.randrange(2))], at)
        return changes

    def submit(self, taker, lesson):
        attempt = self.begin(taker, lesson)
        changes = self.guesses(attempt, timezone.now())
        submit_attempt(taker, lesson, Ticket.of(attempt), changes, anyway=True)

    def do_start(self, learner, lesson):
        self.begin(Taker(learner.pk), lesson)

    def do_submit(self, learner, lesson):
        self.submit(Taker(learner.pk), lesson)

    def do_time_out_then_amend(self, learner, lesson):
        attempt, arrived = self.begin(Taker(learner.pk), lesson), timezone.now()
        Attempt.objects.filter(pk=attempt.pk).update(deadline=timezone.now())
        close_overdue(Attempt.objects.all())
        if self.random.random() < 0.5:
            save_answers(Taker(learner.pk), Ticket.of(attempt), self.guesses(attempt, arrived))

    def do_sign_up(self, learner, lesson):
        self.submit(Taker(None, "visitor"), lesson)
        claim_attempts("visitor", learner.pk)
        claim_labs({"labs": {str(lesson.pk): {"sum": 1}}}, learner)

    def do_complete(self, learner, lesson):
        mark_complete(learner.pk, lesson, timezone.now())

    def do_undo_completion(self, learner, lesson):
        mark_not_complete(learner.pk, lesson)

    def do_try_lab(self, learner, lesson):
        lesson.revisions.update(labs=self.random.choice([["sum"], ["sum"], []]))
        tries = [LabAttempt(learner=learner, lesson=lesson, lab="sum") for _ in range(3)]
        tries[-1].success = self.random.random() < 0.2
        store_tries(learner.pk, lesson.pk, tries)

    def do_void(self, learner, lesson):
        question = self.random.choice(list(lesson.questions.order_by("pk")))
        rule(self.teach, lesson, f"void/{question.pk}")

    def do_regrade(self, learner, lesson):
        swapped = lesson.live_revision.source.replace("[x]", "[?]", 1).replace("[ ]", "[x]", 1)
        publish(lesson, swapped.replace("[?]", "[ ]"))
        rule(self.teach, lesson, "regrade")

    def do_override(self, learner, lesson):
        if attempt := learner.attempts.submitted().filter(lesson=lesson).first():
            fields = {"position": 0, "points": self.random.choice([0, 0.5, 1]), "reason": "Fair"}
            self.teach.post(f"/teach/demo/attempts/{attempt.pk}/", fields)

    def do_archive(self, learner, lesson):
        self.course.lessons.filter(pk=lesson.pk).update(archived=not lesson.archived)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_run_of_actions_stored_figures_equal_rebuilt_ones(course, instructor, seed):
    term, done = Term(course, instructor, seed), []
    for _ in range(45):
        done.append(term.step())
        before = stored(course)
        rebuild_course(course.pk)
        assert stored(course) == before, done

    assert Result.objects.exists()
    for result in Result.objects.all():
        rules = result.lesson.live_revision.rules
        history = read_history(Taker(result.learner_id), result.lesson_id, rules)
        scores = [attempt.score for attempt in history.counted] or [None]
        assert (result.first, result.best) == (scores[0], max(scores))
        assert (result.passed, result.attempts) == (history.passed, len(history.counted))


def test_a_result_is_exact_and_outlives_its_quiz(course, learner):
    lesson = make_lesson(course, body=quiz(3))
    score(learner, lesson, 1, 0, 0)
    score(learner, lesson, 1, 1, 0)
    course.lessons.update(published=None)

    rebuild_course(course.pk)

    result = Result.objects.get()
    assert (result.first, result.best, result.attempts) == (Fraction(1, 3), Fraction(2, 3), 2)
    assert Standing.objects.get().mean_best is None


def test_the_command_repairs_what_was_changed_behind_its_back(course, learner):
    lesson = make_lesson(course, body=quiz(2))
    add_simulated_class(course, 5)
    score(learner, lesson, 1, 0)
    whole, said = stored(course), StringIO()
    Result.objects.update(best=0)
    Standing.objects.filter(learner=learner).delete()

    call_command("rebuild", "demo", stdout=said)

    assert stored(course) == whole
    assert said.getvalue() == f"Rebuilt demo: {Standing.objects.count()} learners.\n"


def test_totals_follow_the_live_lessons(course, learner):
    first, second = make_lesson(course, "First"), make_lesson(course, "Second")
    mark_complete(learner.pk, first, timezone.now() - timedelta(days=1))
    mark_complete(learner.pk, second, timezone.now())
    course.lessons.filter(pk=second.pk).update(archived=True)
    make_lesson(course, "Third")

    catch_up(Standing.objects.all(), course.pk, live_lessons(course.pk))

    standing, tick = Standing.objects.get(), Completion.objects.get(lesson=first)
    assert (standing.pattern, standing.last_active) == ("10", tick.completed_at)
