from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

from courses.schedule.closes import closed_quizzes
from courses.schedule.windows import copy_schedule, first_day
from tests.factories import make_course, make_lesson, make_user, quiz
from tests.teaching.school import enrol


def test_a_quiz_closes_for_each_learner_at_their_own_time(course, django_assert_num_queries):
    exam = make_lesson(course, body=quiz(1), front="quiz: {minutes: 60}")
    red, blue = course.classes.create(name="Red"), course.classes.create(name="Blue")
    plain, extended, slow = enrol(red, "plain"), enrol(red, "extended"), enrol(red, "slow")
    early, unscheduled, outsider = enrol(blue, "early"), enrol(blue, "free"), make_user("out")
    just_now = timezone.now() - timedelta(minutes=10)
    course.windows.create(course_class=red, lesson=exam, ends_at=just_now)
    course.windows.create(course_class=blue, module=exam.module, ends_at=just_now)
    course.windows.create(learner=extended, lesson=exam, ends_at=just_now + timedelta(days=1))
    course.windows.create(learner=early, lesson=exam, ends_at=just_now)
    course.extra_times.create(learner=slow, percent=25)
    people = [plain, extended, slow, early, unscheduled, outsider]

    with django_assert_num_queries(2):
        closed = closed_quizzes(course, [person.pk for person in people])

    assert list(closed.values()) == [{exam.pk}, set(), set(), {exam.pk}, set(), set()]


def test_a_copied_schedule_keeps_its_clock_times_across_a_change_of_the_clocks(course, learner):
    lesson, autumn = make_lesson(course, body=quiz(1)), make_course("autumn")
    copy, gone = make_lesson(autumn, body=quiz(1)), make_lesson(course, "Gone", quiz(1))
    old = course.classes.create(name="Red", time_zone="America/New_York")
    new = autumn.classes.create(name="Red")
    evening = datetime(2027, 1, 12, 2, tzinfo=UTC)  # 21:00 on the 11th in New York
    course.windows.create(course_class=old, module=lesson.module, opens_at=evening)
    course.windows.create(course_class=old, lesson=lesson, ends_at=evening)
    course.windows.create(course_class=old, lesson=gone, ends_at=evening)
    course.windows.create(learner=learner, lesson=lesson, ends_at=evening - timedelta(days=9))
    assert (first_day(course), first_day(autumn)) == (date(2027, 1, 11), None)

    copy_schedule(old, new, {lesson.module_id: copy.module_id}, {lesson.pk: copy.pk}, days=238)

    moved = datetime(2027, 9, 7, 1, tzinfo=UTC)
    assert set(autumn.windows.values_list("module", "lesson", "opens_at", "ends_at")) == {
        (copy.module_id, None, moved, None),
        (None, copy.pk, None, moved),
    }
    assert first_day(autumn) == date(2027, 9, 6)
