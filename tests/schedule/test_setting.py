"""The page where an instructor sets a class's times."""

import pytest

from authoring.publishing import unpublish_lesson
from courses.schedule.closes import closed_quizzes
from teaching.simulation import add_simulated_class
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of
from tests.schedule.conftest import at, schedule_url, set_own, set_times, window
from tests.teaching.school import enrol, press

BERLIN = "Europe/Berlin"  # whose clocks go forward on 30 March 2031, and back on 26 October


def times(course_class, **subject):
    return list(
        course_class.windows.filter(**subject).order_by("pk").values_list("opens_at", "ends_at")
    )


def test_every_week_keeps_the_clock_time_and_a_quizs_own_times(course, red, tutor, exam):
    second = make_lesson(course, "More", quiz(1), module=course.modules.create(title="More"))
    midterm = window(exam, "2031-03-27T09:00", "2031-03-27T11:00")

    set_times(
        tutor, red, time_zone=BERLIN, weekly="2031-03-17T09:00", close_quizzes="on", **midterm
    )
    set_times(tutor, red, weekly="2031-03-24T09:00")

    assert times(red, lesson=None) == [
        (at("2031-03-24 08:00"), at("2031-03-31 07:00")),
        (at("2031-03-31 07:00"), at("2031-04-07 07:00")),
    ]
    assert times(red, lesson=second) == [(None, at("2031-04-07 07:00"))]
    assert times(red, lesson=exam) == [(at("2031-03-27 08:00"), at("2031-03-27 10:00"))]


def test_closing_every_quiz_needs_a_first_week(red, tutor, exam):
    assert "Say when the first week opens" in set_times(tutor, red, close_quizzes="on").text


def test_a_close_moved_across_a_change_of_the_clocks_is_one_instant_for_all(
    course, red, ann, tutor, exam, clock
):
    far = enrol(red, "far", time_zone="America/Anchorage")
    set_times(tutor, red, time_zone=BERLIN, **window(exam, ends="2031-03-25T18:00"))
    set_times(tutor, red, **window(exam, ends="2031-04-01T18:00"))

    for time, verb, closed in ("17:58", "closes", set()), ("18:00", "closed", {exam.pk}):
        clock(f"2031-04-01 {time}", BERLIN)
        for person, local in (ann, "18:00 CEST"), (far, "08:00 AKDT"):
            client, when = client_of(person), f"Tue 1 Apr 2031, {local}"
            assert f"This quiz {verb} on {when}" in LessonPage(client, exam).text
            assert f"Exam {verb} {when}" in text_of(client.get("/courses/demo/"))
            assert closed_quizzes(course, [person.pk]) == {person.pk: closed}


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ("0027-03-01T09:00", "The year is 27."),
        ("9999-12-31T23:59", "The year is 9999."),
        ("01/02/2031", "such as 2027-03-01 09:00"),
        ("2031-03-30T02:30", "The clocks in Europe/Berlin skip that time"),
        ("2031-03-01T08:00", "later than the opening"),
    ],
)
def test_a_bad_time_is_named_and_kept_and_nothing_is_saved(red, tutor, exam, typed, error):
    before = times(red)

    page = set_times(tutor, red, time_zone=BERLIN, **window(exam, ends=typed))

    assert error in page.text
    assert f'value="{typed}"' in page.text
    assert times(red) == before


def test_an_own_opening_after_the_classs_close_is_refused(ann, tutor, exam):
    page = set_own(tutor, ann, **window(exam, opens="2031-03-02T09:00"))

    assert "it would close before it opens" in page.text
    assert not ann.windows.exists()


def test_an_extension_that_the_class_overtakes_is_pointed_out(red, ann, tutor, exam):
    set_own(tutor, ann, **window(exam, ends="2031-03-02T11:00"))

    assert "Before the class" not in set_times(tutor, red).text
    assert "Before the class" in set_times(tutor, red, **window(exam, ends="2031-03-03T11:00")).text


def test_a_draft_takes_times_and_blanks_clear_them(red, tutor, exam):
    unpublish_lesson(exam)

    assert "Not published" in set_times(tutor, red, **window(exam, ends="2031-03-02T11:00")).text
    assert times(red) == [(at("2031-03-01 09:00"), at("2031-03-02 11:00"))]
    set_times(tutor, red, **window(exam, "", ""))
    assert times(red) == []


def test_a_stale_form_keeps_a_colleagues_time_and_asks_about_a_clash(red, instructor, tutor, exam):
    teach = client_of(instructor)
    stale = teach.get(schedule_url(red))
    set_times(tutor, red, **window(exam, ends="2031-03-02T11:00"))

    press(teach, stale, "Save the schedule", **window(exam, opens="2031-03-01T10:00"))
    clash = press(teach, stale, "Save the schedule", **window(exam, ends="2031-03-09T11:00"))

    assert "this is now “2031-03-02T11:00”" in clash.text
    assert times(red) == [(at("2031-03-01 10:00"), at("2031-03-02 11:00"))]
    press(teach, clash, "Save the schedule")
    assert times(red) == [(at("2031-03-01 10:00"), at("2031-03-09 11:00"))]


def test_the_simulated_class_has_a_schedule_that_holds_up_nobody_real(course, instructor, learner):
    lesson = make_lesson(course, body=quiz(1))
    add_simulated_class(course, 5)

    page = text_of(client_of(instructor).get(schedule_url(course.classes.get())))

    assert "has 25% more time" in page
    assert "Tools closes" in page
    assert LessonPage(client_of(learner), lesson).prompts
