"""An LMS's course gets the grades of the work that was done for it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from teaching.classes.members import remove_learners
from tests.learning.forms import LessonPage
from tests.lti.lms import TEACHER
from tests.lti.steps import account_of, enrol, launch, pick, sync
from tests.lti.test_accounts import connect
from tests.teaching.school import press, score, soup_of, table


def close(course, lesson):
    ends_at = timezone.now() - timedelta(hours=1)
    course.windows.create(course_class=course.classes.get(), lesson=lesson, ends_at=ends_at)


def leave(lms, who, course="autumn"):
    del lms.people[course][who]
    sync(an_hour_later=True)


@pytest.fixture
def repeater(lms, link, lesson):
    """Ada had 100% in autumn, and spring has its link."""
    enrol(lms, "ada", link)
    score(account_of("ada"), lesson, 1, 1)
    sync()
    lms.people["spring"] = {"tess": TEACHER}
    return pick(lms, course="spring", lesson=lesson.pk)


@pytest.mark.parametrize("has_left", [False, True])
def test_someone_who_takes_the_course_again_is_graded_afresh(lms, repeater, lesson, has_left):
    if has_left:
        leave(lms, "ada")
    enrol(lms, "ada", repeater, "spring")
    sync()
    assert lms.gradebook("spring") == {"Tools": {}}

    score(account_of("ada"), lesson, 1, 0)
    sync()

    assert lms.gradebook("spring") == {"Tools": {"ada": 50}}
    assert lms.gradebook("autumn") == {"Tools": {"ada": 100}}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_tidying_last_terms_class_away_passes_no_grade_on(lms, repeater, course, is_deleted):
    autumn = course.classes.get(name="Autumn")
    remove_learners(autumn, [account_of("ada").pk])
    if is_deleted:
        autumn.delete()

    enrol(lms, "ada", repeater, "spring")
    sync()

    assert lms.gradebook("spring") == {"Tools": {}}


def test_last_term_gets_nothing_of_a_later_one_that_has_ended(lms, link, lesson):
    enrol(lms, "ada", link)
    score(account_of("ada"), lesson, 1, 0)
    enrol(lms, "ada", pick(lms, course="spring", lesson=lesson.pk), "spring")
    score(account_of("ada"), lesson, 1, 1)
    sync()

    leave(lms, "ada", "spring")
    sync(an_hour_later=True)

    assert lms.gradebook("autumn") == {"Tools": {"ada": 50}}


def test_a_teacher_sees_what_is_left_out_and_can_count_it(lms, repeater, course):
    enrol(lms, "ada", repeater, "spring")
    sync()
    teacher = launch(lms, "tess", repeater, roles=[TEACHER], course="spring").client
    page = teacher.get(f"/lti/courses/demo/{course.classes.get(name='Spring').pk}/")
    assert table(soup_of(page), "#left-out") == [["Ada", "Tools (100%)", "Count it for Ada"]]

    teacher.post(page.request["PATH_INFO"], {"count": account_of("ada").pk})
    sync()

    assert lms.gradebook("spring") == {"Tools": {"ada": 100}}


def test_a_class_that_moves_to_another_lms_course_is_counted_in_one_press(
    lms, link, repeater, lesson
):
    enrol(lms, "bob", link)
    score(account_of("bob"), lesson, 1, 0)
    for who in "ada", "bob":
        enrol(lms, who, repeater, "spring")
    teacher = launch(lms, "tess", repeater, roles=[TEACHER], course="spring").client
    row = soup_of(teacher.get("/lti/courses/demo/")).find(string="Some work is left out")

    press(teacher, teacher.get(row.find_parent("p").a["href"]), "Count all of it")
    sync()

    assert lms.gradebook("spring") == {"Tools": {"ada": 100, "bob": 50}}
    assert "left out" not in teacher.get("/lti/courses/demo/").text


def test_a_quiz_taken_outside_the_class_after_its_close_is_missed(lms, link, course, lesson):
    enrol(lms, "ada", link)
    sync()
    leave(lms, "ada")
    close(course, lesson)
    score(account_of("ada"), lesson, 1, 1)

    enrol(lms, "ada", link)
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 0}}


def test_a_second_account_brings_no_score_from_after_the_close(lms, link, course, lesson, learner):
    client = enrol(lms, "ada", link).client
    close(course, lesson)
    score(learner, lesson, 1, 1)

    connect(client, learner)
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 0}}


def test_work_under_an_extension_counts_after_leaving_and_coming_back(lms, link, course, lesson):
    enrol(lms, "ada", link)
    sync()
    close(course, lesson)
    ada, tomorrow = account_of("ada"), timezone.now() + timedelta(days=1)
    course.windows.create(learner=ada, lesson=lesson, ends_at=tomorrow)
    score(ada, lesson, 1, 1)
    leave(lms, "ada")

    enrol(lms, "ada", link)
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 100}}


def extend(course, lesson, who):
    ends_at = timezone.now() + timedelta(days=1)
    course.windows.create(learner=account_of(who), lesson=lesson, ends_at=ends_at)


def test_work_under_an_extension_counts_after_a_removal_that_the_lms_undoes(
    lms, link, course, lesson
):
    enrol(lms, "ada", link)
    close(course, lesson)
    extend(course, lesson, "ada")
    score(account_of("ada"), lesson, 1, 1)

    remove_learners(course.classes.get(), [account_of("ada").pk])
    sync(an_hour_later=True)

    assert lms.gradebook() == {"Tools": {"ada": 100}}


def test_an_attempt_under_an_extension_outlasts_a_day_off_the_list(lms, link, course, lesson):
    page = LessonPage(enrol(lms, "ada", link).client, lesson)
    sync()
    close(course, lesson)
    extend(course, lesson, "ada")
    page.save("Right 1")
    leave(lms, "ada")

    LessonPage(enrol(lms, "ada", link).client, lesson).submit("Right 2")
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 100}}


def test_last_terms_close_does_not_shut_out_an_account_that_is_connected_now(
    lms, link, course, lesson, learner
):
    enrol(lms, "ada", link)
    close(course, lesson)
    client = enrol(lms, "ada", pick(lms, course="spring", lesson=lesson.pk), "spring").client
    score(learner, lesson, 1, 1)

    connect(client, learner)
    sync()

    assert lms.gradebook("spring") == {"Tools": {"ada": 100}}


def test_counting_work_in_one_course_takes_it_from_no_other(lms, repeater, course):
    enrol(lms, "ada", repeater, "spring")
    sync()
    teacher = launch(lms, "tess", repeater, roles=[TEACHER], course="spring").client
    page = teacher.get(f"/lti/courses/demo/{course.classes.get(name='Spring').pk}/")
    press(teacher, page, "Count it for Ada")

    leave(lms, "ada", "spring")
    sync(an_hour_later=True)

    assert lms.gradebook("autumn") == {"Tools": {"ada": 100}}
