"""A long regrade, and what may happen between the press of its button and its end."""

import csv
import multiprocessing
import os
import signal
import sys
from functools import partial

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from jobs.models import Job
from learning.models import CertificateRule
from parley.periodic import PERIODIC
from parley.serving import job_worker as worker
from quizzes import attempts
from quizzes.attempts import start_attempt, submit_attempt
from quizzes.changes import Changes, Given
from quizzes.dealing import deal
from quizzes.history import Taker
from quizzes.models import Acceptance, Answer, Attempt, Correction, Result
from teaching import rebuilding
from teaching.classes.members import join_class, remove_learners
from teaching.models import Regrade, ScoreChange
from teaching.regrades import applying
from teaching.tasks import resume_regrades
from tests.factories import client_of, give_role, make_lesson, quiz
from tests.jobs.faults import break_down, lose_the_database
from tests.learning.forms import at_once, meanwhile
from tests.teaching.school import answer, complete, csv_rows, enrol, soup_of, words
from tests.teaching.test_regrading import PAGE, form_of, rewrite, void_page, which


@pytest.fixture
def lesson(course, red):
    """Twelve learners have chosen C, which has since become the key."""
    lesson = make_lesson(course, body=which("aBc"))
    for number in range(12):
        answer(enrol(red, f"learner{number}"), lesson, "C")
    rewrite(lesson, which("abC"))
    return lesson


def apply(client, page=PAGE):
    return client.post(page, form_of(client.get(page)))


def said(client, job_page):
    return words(soup_of(client.get(job_page, follow=True)).select_one("main"))


def passed():
    assert Result.objects.filter(passed=True).count() == Attempt.objects.filter(passed=True).count()
    return Attempt.objects.filter(passed=True).count()


def test_its_page_shows_how_far_it_is_and_then_the_outcome(lesson, teach, tutor, work, interrupt):
    page, seen = apply(teach).url, []
    interrupt(applying, "_rescore_learners", 1, lambda: seen.append(said(teach, page)))

    assert "Regrading Tools Waiting for its turn" in said(teach, page)
    assert client_of(tutor).get(page).status_code == 404
    assert passed() == 0
    work()

    assert "Learners regraded: 0 of 12" in seen[0]
    assert "Regraded. 12 attempts changed." in said(teach, page)
    assert passed() == 12


def test_one_that_is_cut_off_is_finished_as_it_was_begun(lesson, red, tutor, work, interrupt):
    apply(client_of(tutor))
    interrupt(applying, "_record", 7, lose_the_database)
    with pytest.raises(OperationalError):
        work()
    assert passed() == 5
    tutor.delete()
    rewrite(lesson, which("Abc"), "quiz: {pass_mark: 10}")
    later = answer(enrol(red, "later"), lesson, "A")

    work()
    work()

    assert (passed(), Regrade.objects.count(), ScoreChange.objects.count()) == (13, 1, 12)
    assert Attempt.objects.get(pk=later.pk).pass_mark == 10
    assert Job.objects.get().outcome == "Regraded. 12 attempts changed."


@pytest.mark.parametrize("change", ["role", "one class", "account", "quiz"])
def test_it_does_not_begin_after_a_change_that_forbids_it(lesson, blue, tutor, work, change):
    give_role(tutor, blue.course, "instructor", blue)
    apply(client_of(tutor))
    if change == "role":
        tutor.roles.all().delete()
    elif change == "one class":
        blue.roles.all().delete()
    elif change == "account":
        tutor.is_active = False
        tutor.save()
    else:
        rewrite(lesson, which("Abc"))

    work()

    assert (passed(), Regrade.objects.count(), Job.objects.get().failed) == (0, 0, True)


def test_a_quiz_has_one_regrade_at_a_time(lesson, teach, work):
    void = void_page(lesson.questions.get().pk)

    assert apply(teach).url == apply(teach).url
    assert "This quiz is being regraded" in said(teach, apply(teach, void).url)
    work()
    assert apply(teach, void).url.startswith("/jobs/")


def kill_midway(work, interrupt):
    """Run the job in a process that is killed inside its second transaction, and is given up."""

    def doomed():
        interrupt(applying, "_record", 7, lambda: os.kill(os.getpid(), signal.SIGKILL))
        work()

    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    process = multiprocessing.get_context("fork").Process(target=doomed)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    DBTaskResult.objects.update(status="RUNNING", worker_ids=["1", "2", "3"])
    worker.requeue_cut_off()


def test_one_that_is_killed_is_not_final_until_it_has_finished_by_itself(
    transactional_db, course, lesson, teach, work, interrupt
):
    last = course.roles.filter(kind="learner").latest("pk").user
    complete(last, lesson)
    CertificateRule.objects.create(course=course, grade=50)
    learner, page = client_of(last), apply(teach).url
    claim = reverse("learning:claim_certificate", args=["demo"])

    kill_midway(work, interrupt)

    assert passed() == 5
    assert "it will finish by itself" in said(teach, page)
    for report in "", "grid/", "questions/", f"learners/{last.pk}/":
        assert "Not final: Tools is being regraded" in said(teach, f"/teach/demo/{report}")
    for name in "progress", "answers", "grades", "grades-canvas", "grades-moodle":
        assert "Nothing was downloaded" in said(teach, f"/teach/demo/{name}.csv")
    with pytest.raises(CommandError, match="is being regraded"):
        call_command("report", "demo")
    assert "not final" in said(learner, reverse("learning:grade", args=["demo"]))
    assert "not final" in learner.post(claim, follow=True).text

    assert resume_regrades in [chore for _, chore in PERIODIC]
    resume_regrades()
    resume_regrades()
    work()

    assert (passed(), ScoreChange.objects.count(), Job.objects.count()) == (12, 12, 2)
    assert "Not final" not in said(teach, "/teach/demo/")
    assert [row["grade"] for row in csv_rows(teach.get("/teach/demo/grades.csv"))] == ["100"] * 12
    assert learner.post(claim).url == last.certificates.get().get_absolute_url()


@pytest.fixture
def broken(lesson, teach, work, interrupt):
    apply(teach)
    interrupt(applying, "_record", 7, break_down)
    with pytest.raises(RuntimeError):
        work()


def test_the_next_regrade_first_finishes_one_that_broke_down(broken, lesson, teach, work):
    apply(teach, void_page(lesson.questions.get().pk))
    work()

    changes = [regrade.changes.count() for regrade in Regrade.objects.finished().order_by("pk")]
    assert changes == [12, 12]


def test_one_that_is_resumed_leaves_attempts_at_a_later_revision(broken, lesson, red, work):
    rewrite(lesson, which("abC") + "\n\n" + quiz(1), "quiz: {pass_mark: 50}")
    later = answer(enrol(red, "later"), lesson, "C")

    resume_regrades()
    work()

    later.refresh_from_db()
    assert (passed(), later.regraded_at) == (13, None)


def test_an_answer_accepted_for_a_class_that_has_gone_is_accepted_for_nobody(
    course, red, teach, work, interrupt
):
    lesson = make_lesson(course, body="<quiz>\nSay [[yes]].\n</quiz>")
    answer(enrol(red, "ann"), lesson, ["aye"])
    question = lesson.questions.get().pk
    query = f"?class={red.pk}&question={question}&part=0&text=aye"
    apply(teach, f"/teach/demo/questions/{lesson.slug}/accept/{query}")
    interrupt(applying, "_record", 1, break_down)
    with pytest.raises(RuntimeError):
        work()
    red.delete()

    resume_regrades()
    work()

    assert (Acceptance.objects.count(), Regrade.objects.unfinished().count()) == (0, 0)


@pytest.mark.parametrize("change", [{"archived": True}, {"published": None}])
def test_one_is_finished_though_its_lesson_is_no_longer_live(broken, lesson, work, change):
    lesson.course.lessons.update(**change)

    resume_regrades()
    work()

    assert (passed(), Regrade.objects.unfinished().count()) == (12, 0)


def test_no_certificate_is_issued_until_it_has_finished(broken, course, lesson, work):
    last = course.roles.filter(kind="learner").latest("pk").user
    complete(last, lesson)
    claim = reverse("learning:claim_certificate", args=["demo"])

    assert "not final" in client_of(last).post(claim, follow=True).text
    resume_regrades()
    work()
    client_of(last).post(claim)

    assert last.certificates.get().quizzes_passed == 1


def test_it_reaches_learners_who_move_to_a_new_class_meanwhile(
    course, lesson, red, teach, work, interrupt
):
    def move_everyone():
        red.roles.update(course_class=course.classes.create(name="Green"))

    apply(teach)
    interrupt(applying, "_rescore_learners", 2, move_everyone)
    work()

    assert passed() == 12


@pytest.mark.parametrize("ruling", ["key", "accepted answer"])
@pytest.mark.parametrize("way", ["moved", "removed", "joined another"])
@pytest.mark.parametrize("cut_off", [False, True])
def test_one_for_a_class_reaches_those_who_leave_it_meanwhile(
    course, red, blue, teach, work, interrupt, ruling, way, cut_off
):
    typed = ruling == "accepted answer"
    lesson = make_lesson(course, body="<quiz>\nSay [[yes]].\n</quiz>" if typed else which("aBc"))
    learners = [enrol(red, f"learner{number}") for number in range(12)]
    for learner in [*learners, enrol(blue, "other")]:
        answer(learner, lesson, ["aye"] if typed else "C")
    if typed:
        query = f"?class={red.pk}&question={lesson.questions.get().pk}&part=0&text=aye"
        apply(teach, f"/teach/demo/questions/{lesson.slug}/accept/{query}")
    else:
        rewrite(lesson, which("abC"))
        apply(teach, f"{PAGE}?class={red.pk}")

    def leave():
        ids = [learner.pk for learner in learners]
        if way == "moved":
            teach.post(f"/teach/demo/classes/{red.pk}/members/", {"learner": ids, "to": blue.pk})
        elif way == "removed":
            remove_learners(red, ids)
        else:
            for learner in learners:
                join_class(learner, blue)

    if cut_off:
        interrupt(applying, "_record", 7, break_down)
        with pytest.raises(RuntimeError):
            work()
        leave()
        resume_regrades()
    else:
        interrupt(applying, "_rescore_learners", 2, leave)
    work()

    assert (passed(), red.roles.filter(kind="learner").count()) == (12, 0)


def test_an_answer_that_cannot_be_marked_stops_it_before_it_begins(
    lesson, teach, work, monkeypatch
):
    monkeypatch.setattr("teaching.regrades.plans.PLANNED_AT_ONCE", 5)
    Answer.objects.filter(attempt=Attempt.objects.earliest("pk")).update(response=[99])
    apply(teach)

    with pytest.raises(IndexError):
        work()

    assert (passed(), Regrade.objects.count(), Correction.objects.count()) == (0, 0, 0)


def test_one_whose_process_is_told_to_exit_is_queued_again(lesson, teach, work, interrupt):
    apply(teach)
    interrupt(applying, "_record", 7, sys.exit)
    with pytest.raises(SystemExit) as ended:
        work()
    queued = DBTaskResult.objects.get()
    queued.claim("1")
    queued.set_failed(ended.value)

    worker.requeue_cut_off()

    assert DBTaskResult.objects.ready().exists()


def test_a_download_that_a_regrade_overtakes_has_every_old_grade(
    transactional_db, lesson, teach, monkeypatch
):
    monkeypatch.setattr("teaching.reports.downloads.BATCH", 1)
    download = teach.get("/teach/demo/grades.csv")
    begun = [next(download.streaming_content) for _ in range(4)]

    at_once(partial(apply, teach))

    lines = b"".join([*begun, *download.streaming_content]).decode().splitlines()
    assert [row["grade"] for row in csv.DictReader(lines)] == ["0"] * 12
    assert passed() == 12


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_download_that_is_given_up_lets_go_of_its_snapshot(
    transactional_db, lesson, teach, monkeypatch
):
    monkeypatch.setattr("teaching.reports.downloads.BATCH", 1)
    download = teach.get("/teach/demo/answers.csv", headers={"Accept-Encoding": "gzip"})
    for _ in range(4):
        next(download.streaming_content)
    at_once(partial(apply, teach))
    assert passed() == 0

    monkeypatch.setattr(connection, "close_at", None)  # as a server keeps its connections
    download.close()

    assert passed() == 12


def test_a_download_holds_no_grade_if_a_regrade_began_before_its_first_line(lesson, teach):
    download = teach.get("/teach/demo/grades.csv")
    lesson.regrades.create(revision=lesson.published, pending={})

    [line] = download.getvalue().decode("utf-8-sig").splitlines()

    assert line.startswith("A quiz is being regraded")


def test_the_preview_of_a_large_quiz_reads_only_the_latest_attempts(lesson, teach, monkeypatch):
    for module in "regrades.plans", "views.regrades":
        monkeypatch.setattr(f"teaching.{module}.PLANNED_AT_ONCE", 5)

    assert "5 of the latest 5 attempts would change" in said(teach, PAGE)
    assert "covers all 12 attempts" in said(teach, PAGE)
    apply(teach)
    assert passed() == 12


def test_attempts_submitted_while_it_runs_end_with_the_corrected_key(
    transactional_db, course, red, teach, work
):
    lesson = make_lesson(course, body=which("aBc"))
    sittings = []
    for number in range(12):
        taker = Taker(enrol(red, f"learner{number}").pk)
        ticket, [shown] = deal(lesson, 1, taker.learner_id)
        start_attempt(taker, lesson, ticket)
        changes = Changes(timezone.now())
        changes.answers[0] = Given([str(shown.order.index(2))], changes.arrived_at)
        sittings.append(partial(submit_attempt, taker, lesson, ticket, changes))
    rewrite(lesson, which("abC"))
    apply(teach)

    at_once(work, *sittings)

    assert passed() == 12


@pytest.mark.parametrize("queued", [False, True])
def test_a_first_attempt_that_is_being_stored_as_it_runs_is_not_missed(
    transactional_db, course, red, teach, work, interrupt, queued
):
    lesson, ann = make_lesson(course, body=quiz(2)), enrol(red, "ann")
    page = void_page(lesson.questions.latest("pk").pk)
    if queued:
        answer(enrol(red, "bo"), lesson, "Wrong 1a")
        apply(teach, page)
    regrade = work if queued else partial(teach.post, page, form_of(teach.get(page)))

    with meanwhile(regrade) as overtake:
        interrupt(attempts, "_store", 1, overtake)  # it is marked by then
        answer(ann, lesson, "Right 1", "Wrong 2a")

    assert passed() == 1


def test_a_rebuild_and_a_second_submit_do_not_deadlock(transactional_db, course, red, interrupt):
    lesson, ann = make_lesson(course, body=quiz(1)), enrol(red, "ann")
    answer(ann, lesson, "Wrong 1a")

    with meanwhile(partial(answer, ann, lesson, "Right 1")) as submit:
        interrupt(rebuilding, "write_standings", 1, submit)
        rebuilding.rebuild_course(course.pk)

    assert passed() == 1
