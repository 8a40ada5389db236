"""The pages that learners open most are quick because they ask for so little."""

import pytest

from tests.factories import make_lesson, quiz
from tests.learning.forms import LessonPage


@pytest.fixture
def lesson(client, course):
    """With five questions, and already in the cache."""
    lesson = make_lesson(course, body=quiz(5))
    LessonPage(client, lesson)
    return lesson


def test_a_lesson_reads_session_user_course_roles_and_standing(
    client, lesson, django_assert_num_queries
):
    with django_assert_num_queries(5):
        response = client.get(lesson.get_absolute_url())

    assert "Question 5?" in response.text


def test_a_first_submit_reads_no_answer_back(client, lesson, django_assert_max_num_queries):
    fields = LessonPage(client, lesson).fields("Right 1", "Right 2")

    # Four are savepoints, and on PostgreSQL one is a lock.
    with django_assert_max_num_queries(20) as queries:
        response = client.post(
            f"{lesson.get_absolute_url()}quiz/", fields, headers={"HX-Request": "true"}
        )

    assert "2 of 5" in response.text
    assert not [query for query in queries if 'FROM "quizzes_answer"' in query["sql"]]
