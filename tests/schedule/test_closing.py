"""A quiz's close, the attempts that meet it, and the key that follows."""

from datetime import timedelta
from functools import partial

import pytest
from django.test import Client

from courses.schedule.closes import read_closes
from quizzes import attempts
from quizzes.models import Attempt
from teaching.classes.members import join_class, put_back, remove_learners
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, meanwhile, text_of
from tests.schedule.conftest import at, set_own, set_times, window
from tests.teaching.school import csv_rows, enrol, figures, score, soup_of, table


def page(user, lesson):
    return LessonPage(client_of(user), lesson)


def deadline():
    return Attempt.objects.get().deadline


def test_the_clock_ends_at_the_close_and_the_marks_stay(ann, exam, tutor, clock):
    clock("2031-03-01 10:40")
    rules = page(ann, exam)
    assert "your clock ends then" in rules.text
    paper = rules.start()
    paper.save("Right 1")
    assert deadline() == at("2031-03-01 11:00")

    clock("2031-03-01 11:00")
    assert paper.save("Right 2").status_code == 409

    after = page(ann, exam).again()
    assert "1 of 2" in after.result
    assert "This quiz closed on Sat 1 Mar 2031, 11:00 UTC" in after.text
    assert "Try again" not in after.text
    [row] = csv_rows(client_of(tutor).get("/teach/demo/progress.csv"))
    assert float(row["exam_best"]) == 50


def test_an_untimed_quiz_grades_what_was_saved_and_takes_no_stale_form(course, red, ann, clock):
    lesson, bo = make_lesson(course, body=quiz(2)), enrol(red, "bo")
    course.windows.create(course_class=red, lesson=lesson, ends_at=at("2031-03-05 18:00"))
    page(ann, lesson).save("Right 1")
    stale = page(bo, lesson)
    assert not page(ann, lesson).soup.select("[role=timer]")

    clock("2031-03-05 18:00")

    assert "This quiz has closed" in stale.submit("Right 1", "Right 2").text
    assert "You made no attempt" in page(bo, lesson).text
    assert not page(bo, lesson).prompts
    assert "1 of 2" in page(ann, lesson).result
    assert Attempt.objects.get().learner == ann


@pytest.mark.parametrize("path", ["quiz/", "quiz/save/"])
@pytest.mark.parametrize(("arrival", "scores"), [("17:59:59", [1]), ("18:00:00", [])])
def test_first_answers_are_judged_by_their_arrival(course, red, ann, clock, path, arrival, scores):
    lesson = make_lesson(course, body=quiz(1))
    course.windows.create(course_class=red, lesson=lesson, ends_at=at("2031-03-05 18:00"))
    form, arrived = page(ann, lesson), {"parley.arrived_at": at(f"2031-03-05 {arrival}")}
    clock("2031-03-05 18:00:02")

    form.client.post(form.url + path, form.fields("Right 1"), **arrived)
    form.reload()

    assert [attempt.earned for attempt in Attempt.objects.submitted()] == scores
    assert not Attempt.objects.filter(submitted_at__gt=at("2031-03-05 18:00")).exists()


def test_signing_out_is_no_way_round_the_close(course, red, ann):
    lesson, browser = make_lesson(course, body=quiz(1)), Client()
    course.windows.create(course_class=red, lesson=lesson, ends_at=at("2031-03-01 07:00"))
    form = LessonPage(browser, lesson).submit("Right 1").again()

    browser.force_login(ann)
    form.submit("Right 1")

    assert not ann.attempts.exists()


def test_a_changed_close_reaches_a_running_attempt_but_revives_none(red, ann, exam, tutor, clock):
    clock("2031-03-01 10:30")
    page(ann, exam).start()
    started = Attempt.objects.get().started_at

    set_times(tutor, red, **window(exam, ends="2031-03-01T11:10"))
    assert deadline() == at("2031-03-01 11:10")
    set_times(tutor, red, **window(exam, ends=""))
    assert deadline() == started + timedelta(hours=1)

    clock("2031-03-01 10:45")
    set_times(tutor, red, **window(exam, ends="2031-03-01T10:00"))
    ended = deadline()
    assert at("2031-03-01 10:45") <= ended < at("2031-03-01 10:47")
    set_times(tutor, red, **window(exam, ends="2031-03-01T12:00"))
    assert Attempt.objects.values_list("deadline", "submitted_at").get() == (ended, ended)


def test_joining_a_later_class_revives_no_attempt_that_is_unmarked(course, blue, ann, exam, clock):
    course.windows.create(course_class=blue, lesson=exam, ends_at=at("2031-03-01 12:00"))
    clock("2031-03-01 10:30")
    paper = page(ann, exam).start()
    clock("2031-03-01 11:05")

    join_class(ann, blue)

    assert deadline() == at("2031-03-01 11:00")
    assert paper.save("Right 1").status_code == 409


def test_a_move_brings_the_new_classs_close_and_a_removal_gains_no_time(
    course, red, blue, ann, exam, instructor, clock
):
    course.windows.create(course_class=blue, lesson=exam, ends_at=at("2031-03-01 11:20"))
    clock("2031-03-01 10:30")
    page(ann, exam).start()

    members = f"/teach/demo/classes/{red.pk}/members/"
    client_of(instructor).post(members, {"learner": ann.pk, "to": blue.pk})
    assert deadline() == at("2031-03-01 11:20")

    ann.roles.all().delete()
    set_times(instructor, blue, **window(exam, ends="2031-03-01T11:25"))
    assert deadline() == at("2031-03-01 11:20")


def closes_for(learner, lesson):
    return read_closes([learner.pk], lesson.windows.all()).get((learner.pk, lesson.pk))


@pytest.mark.parametrize("way", ["moved", "joins", "removed, and joins"])
@pytest.mark.parametrize(
    ("own", "shared", "expected"),
    [
        ("2031-03-02", "2031-10-01", "2031-10-01"),  # last term's extension
        ("2031-03-02", None, None),
        ("2031-03-02", "2031-03-01", "2031-03-02"),  # which keeps their work on time
        ("2031-09-20", "2031-10-01", "2031-09-20"),  # and one that is still to come
    ],
)
def test_an_own_close_that_has_passed_does_not_shut_a_new_classs_quiz(
    course, red, blue, ann, exam, instructor, clock, way, own, shared, expected
):
    course.windows.create(learner=ann, lesson=exam, ends_at=at(own))
    if shared:
        course.windows.create(course_class=blue, lesson=exam, ends_at=at(shared))
    clock("2031-09-01 09:00")

    if way == "removed, and joins":
        remove_learners(red, [ann.pk])
    if way == "moved":
        members = f"/teach/demo/classes/{red.pk}/members/"
        client_of(instructor).post(members, {"learner": ann.pk, "to": blue.pk})
    else:
        join_class(ann, blue)

    assert ann.roles.get().course_class == blue
    assert closes_for(ann, exam) == (expected and at(expected))


def test_someone_who_is_put_back_keeps_their_early_close(course, red, ann, exam, clock):
    course.windows.create(learner=ann, lesson=exam, ends_at=at("2031-03-01 08:30"))
    clock("2031-03-01 10:00")

    join_class(ann, red)
    remove_learners(red, [ann.pk])
    put_back(ann.removals.get())

    assert closes_for(ann, exam) == at("2031-03-01 08:30")


def test_extra_time_is_rounded_up_to_a_minute(ann, exam, tutor, clock):
    set_own(tutor, ann, percent=12)
    clock("2031-03-01 09:00")

    assert "2 questions in 68 minutes" in page(ann, exam).text


def test_a_standing_allowance_moves_both_the_clock_and_the_close(course, ann, exam, tutor, clock):
    set_own(tutor, ann, percent=25)
    allowance = f"/teach/demo/learners/{ann.pk}/allowance/exam/"
    client_of(tutor).post(allowance, {"attempts": 1})
    clock("2031-03-01 09:00")
    rules = page(ann, exam)
    assert "2 questions in 75 minutes" in rules.text
    assert "3 attempts left" in rules.text
    assert "closes on Sat 1 Mar 2031, 11:15" in rules.text

    rules.start()
    started = Attempt.objects.get().started_at
    assert deadline() == started + timedelta(minutes=75)
    set_own(tutor, ann, percent=50)
    assert deadline() == started + timedelta(minutes=90)
    client_of(tutor).post(allowance, {"minutes": 600})
    assert deadline() == at("2031-03-01 11:30")


def test_the_key_comes_out_when_the_quiz_has_closed_for_everyone(
    course, red, blue, ann, exam, instructor, clock
):
    bo, cy = enrol(red, "bo"), enrol(red, "cy")
    clock("2031-03-01 09:30")
    page(ann, exam).start().hand_in("Right 1")  # a fail, with an attempt to spare

    def sees_key():
        client = client_of(ann)
        answer = client.get("/me/data.json").json()["attempts"][0]["answers"][0]
        [seen] = {"ZEBRA" in page(ann, exam).html, "right" in answer}
        return seen

    clock("2031-03-01 12:00")
    assert not sees_key()  # Blue has no close
    assert "It never closes for Blue" in set_times(instructor, red).text
    set_own(instructor, bo, **window(exam, ends="2031-03-02T11:00"))
    set_times(instructor, blue, **window(exam, ends="2031-03-01T11:00"))
    assert not sees_key()
    assert "until the quiz has closed for everyone" in page(ann, exam).text
    questions = client_of(instructor).get("/teach/demo/questions/exam/")
    assert "released by itself on 2 March 2031, 11:00 UTC" in questions.text

    clock("2031-03-02 11:00")
    assert sees_key()
    assert "Question" not in page(cy, exam).text

    late = set_own(instructor, cy, **window(exam, ends="2031-03-03T11:00"))
    assert "The key of Exam had been released" in late.text
    assert not sees_key()
    assert page(cy, exam).start().prompts
    clock("2031-03-03 11:00")
    assert sees_key()


@pytest.mark.parametrize(("show_key", "shown"), [("never", False), ("released", True)])
def test_the_close_releases_no_key_that_is_never_to_show(course, red, ann, clock, show_key, shown):
    lesson = make_lesson(course, body=quiz(1), front=f"quiz: {{show_key: {show_key}}}")
    course.windows.create(course_class=red, lesson=lesson, ends_at=at("2031-03-01 11:00"))
    score(ann, lesson, 0)

    clock("2031-03-01 11:00")

    assert ("ZEBRA" in page(ann, lesson).html) == shown


def test_the_instructor_sees_who_has_started_submitted_or_gone_quiet(red, ann, exam, tutor, clock):
    bo, cy, _ = enrol(red, "bo"), enrol(red, "cy"), enrol(red, "di")
    address = f"/teach/demo/classes/{red.pk}/sitting/exam/"
    clock("2031-03-01 09:00")
    page(ann, exam).start()
    working = page(bo, exam).start()
    page(cy, exam).start().hand_in("Right 1", "Right 2")
    clock("2031-03-01 09:12")
    working.save("Right 1")

    assert [row[:3] for row in table(soup_of(client_of(tutor).get(address)), "#seats")] == [
        ["Ann", "Gone quiet", "0 of 2 answered Last active at 09:00"],
        ["Di", "Not started", ""],
        ["Bo", "Working", "1 of 2 answered Last active at 09:12"],
        ["Cy", "Submitted", "2 of 2 points"],
    ]
    clock("2031-03-01 11:00")
    after = client_of(tutor).get(address)
    assert figures(soup_of(after)).items() >= {"Missed": "1", "Submitted": "3"}.items()
    assert "Time ran out" in text_of(after)


def test_a_lesson_does_not_ask_for_a_pass_once_its_quiz_has_closed(course, red, ann, clock):
    lesson = make_lesson(course, body=quiz(1), front="require: quiz")
    course.windows.create(course_class=red, lesson=lesson, ends_at=at("2031-03-01 11:00"))
    client, address = client_of(ann), lesson.get_absolute_url()
    assert "First pass the quiz" in text_of(client.get(address))

    clock("2031-03-01 11:01")

    assert "First ask your instructor to reopen the quiz" in text_of(client.get(address))


@pytest.mark.parametrize("moment", ["lock_rulings", "insert_attempt"])
@pytest.mark.parametrize("closed_before", [None, "2031-03-01 10:10"])
def test_an_attempt_that_begins_as_its_close_moves_follows_it(
    transactional_db, course, red, ann, tutor, clock, monkeypatch, moment, closed_before
):
    exam = make_lesson(course, "Exam", quiz(2), front="quiz: {minutes: 60}")
    if closed_before:
        course.windows.create(course_class=red, lesson=exam, ends_at=at(closed_before))
    clock("2031-03-01 10:00")
    rules, step = page(ann, exam), getattr(attempts, moment)
    move = partial(set_times, tutor, red, **window(exam, ends="2031-03-01T10:30"))

    with meanwhile(move) as overtake:
        monkeypatch.setattr(attempts, moment, lambda *given: (overtake(), step(*given)))
        rules.start()

    assert deadline() == at("2031-03-01 10:30")
