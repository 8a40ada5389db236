"""The grade's arithmetic, and what a learner sees of it."""

from datetime import UTC, datetime
from fractions import Fraction

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from learning.grades import Grade, Quiz, Scheme
from learning.models import Certificate, CertificateRule, Excusal
from markup.lessons import parse_lesson
from tests.factories import client_of, make_lesson, make_user, quiz
from tests.learning.forms import LessonPage, text_of


def scheme(weights, drop=0):
    """The quizzes without a weight are one module, whose lowest are dropped."""
    quizzes = [
        Quiz(n, "", "", 1 if weight is None else 2, None if weight is None else Fraction(weight))
        for n, weight in enumerate(weights)
    ]
    return Scheme(None, quizzes, {1: drop}, void=())


def scores(*percents):
    return {n: Fraction(each, 100) for n, each in enumerate(percents) if each is not None}


@pytest.mark.parametrize(
    ("weights", "drop", "percents", "others", "final", "so_far"),
    [
        ([None, None], 0, [100, None], {}, 50, 100),
        ([None, None], 0, [100, None], {"closed": [1]}, 50, 50),
        ([None, None], 0, [100, 20], {"excused": [1]}, 100, 100),
        ([30, 70], 0, [100, 50], {}, 65, 65),
        ([1, 3], 0, [100, 0], {}, 25, 25),
        ([30, 70, None], 0, [100, 100, 0], {}, 100, 100),
        ([0, None], 0, [0, 80], {}, 80, 80),
        ([60, None, None], 0, [50, 100, None], {}, 50, Fraction(125, 2)),
        ([60, None, None, None], 1, [50, 100, 10, 50], {}, 60, 60),
        ([60, None, None, None], 1, [50, 100, 10, None], {}, 52, Fraction(125, 2)),
        ([None, None], 5, [40, 80], {}, 80, 80),
    ],
)
def test_grades_worked_out_by_hand(weights, drop, percents, others, final, so_far):
    grade = Grade(scheme(weights, drop), scores(*percents), **others)

    assert (grade.final * 100, grade.so_far * 100) == (final, so_far)


def test_an_attempt_with_only_void_questions_is_no_zero():
    grade = Grade(scheme([None, None]), {0: Fraction(1), 1: None}, closed=[1])

    assert (grade.final, grade.so_far) == (1, 1)


rows = st.lists(
    st.tuples(st.none() | st.integers(0, 60), st.none() | st.integers(0, 100)), max_size=8
)


@given(rows, st.integers(0, 3), st.sets(st.integers(0, 7)))
def test_the_shares_explain_the_grade_and_more_work_never_lowers_it(rows, drop, excused):
    rules, percents = scheme([weight for weight, _ in rows], drop), [each for _, each in rows]

    grade = Grade(rules, scores(*percents), excused)

    if grade.final is None:
        assert not any(mark.share for mark in grade.marks)
        return
    assert sum(mark.share for mark in grade.marks) == 1
    assert sum(mark.share * mark.score for mark in grade.marks) == grade.final
    assert Grade(rules, scores(*percents), excused, closed=range(8)).so_far == grade.final
    better = scores(*(min(100, (each or 0) + 10) for each in percents))
    assert Grade(rules, better, excused).final >= grade.final


def test_a_weight_outside_the_quiz_is_another_tools():
    document = parse_lesson(f"---\nweight: 5\nsidebar: {{weight: 2}}\n---\n{quiz(1)}")

    assert (document.problems, document.front.quiz.weight) == ([], None)


def test_a_learner_sees_scores_and_shares_but_nothing_of_a_hidden_key(client, course):
    exam = make_lesson(course, "Exam", quiz(2), "quiz: {weight: 80, show_key: never}")
    make_lesson(course, "Later", quiz(1))
    LessonPage(client, exam).submit("Right 1", "Wrong 2a")

    text = text_of(client.get("/courses/demo/-/grade/"))

    assert "50% so far" in text
    assert "40% in the whole course" in text
    assert "Exam 50% 80% Later Not taken yet 20%" in text
    assert "Question" not in text


def test_a_certificate_counts_the_passes_and_can_be_brought_up_to_date(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1))).submit("Wrong 1a").mark()
    address = Certificate.objects.get().get_absolute_url()
    assert "passed 0 of its 1 quiz" in text_of(Client().get(address))

    page.again().submit("Right 1")
    client.post("/courses/demo/-/certificate/")

    assert "passed 1 of its 1 quiz" in text_of(Client().get(address))


def test_a_course_can_ask_for_a_grade(client, course):
    CertificateRule.objects.create(course=course, grade=67)
    page = LessonPage(client, make_lesson(course, body=quiz(3))).submit("Right 1", "Right 2").mark()

    refused = client.post("/courses/demo/-/certificate/", follow=True)
    assert "needs a grade of 67%. Yours is 66.6%." in text_of(refused)
    assert not Certificate.objects.exists()

    page.again().submit("Right 1", "Right 2", "Right 3")
    assert client.post("/courses/demo/-/certificate/").url.startswith("/certificates/")


def test_a_certificate_has_one_date_for_every_viewer(course, monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, 3, 1, 20, tzinfo=UTC))
    owner = client_of(make_user("ann", time_zone="Asia/Kolkata"))
    LessonPage(owner, make_lesson(course)).mark()

    for viewer in owner, Client(), client_of(make_user("bo", time_zone="America/Lima")):
        page = viewer.get(Certificate.objects.get().get_absolute_url())
        assert "on 2 March 2027" in text_of(page)


def test_an_excused_quiz_need_not_be_passed_for_the_certificate(client, course, learner):
    exam = make_lesson(course, "Exam", quiz(1), "require: quiz")
    Excusal.objects.create(learner=learner, lesson=exam)

    LessonPage(client, exam).mark()

    assert Certificate.objects.filter(learner=learner).exists()
