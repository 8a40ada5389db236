import re

import pytest
from django.test import Client

from quizzes.allowances import grant_attempts
from quizzes.models import Attempt, Question
from tests.factories import client_of, lesson_source, make_lesson, make_user, publish, quiz
from tests.learning.forms import LessonPage, at_once, text_of

SEVERAL = "<quiz>\nWhich two?\n- [x] One\n- [x] Two\n- [ ] Three\n- [ ] Four\n</quiz>"


def test_result_shows_score_feedback_and_explanations(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(4)))

    page = page.submit("Right 1", "Right 2", "Right 3", "Wrong 4b")

    assert page.result.startswith("3 of 4 75%, passed")
    assert "Wrong 4b Your answer: wrong Feedback 4b" in page.text
    assert "ZEBRA-1" in page.text
    assert "Try again" in page.text


def test_nothing_tells_the_key_before_answering(client, course):
    lesson = make_lesson(course, body=quiz(12))
    page = LessonPage(client, lesson)

    assert "ZEBRA" not in page.html
    assert "Feedback" not in page.html
    shapes = {re.sub(r"(Right|Wrong) \w+|\d+", "", str(c)) for c in page.soup.select(".choice")}
    assert len(shapes) == 1
    assert len({page.choices[f"Right {n}"]["value"] for n in range(1, 13)}) > 1


def test_empty_form_is_refused_and_shows_no_answers(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(2))).submit()

    assert "Answer at least one question" in page.text
    assert "ZEBRA" not in page.html
    assert not Attempt.objects.exists()


def test_shuffle_holds_within_an_attempt_and_changes_between_them(client, course):
    page, orders = LessonPage(client, make_lesson(course, body=quiz(3))), set()
    for _ in range(20):
        page = page.again()
        assert list(page.again().choices) == list(page.choices)
        result = page.submit("Right 1", "Right 2", "Right 3")
        assert result.result.startswith("3 of 3")
        assert result.picked == ["Right 1", "Right 2", "Right 3"]
        assert list(result.choices) == list(page.choices)
        orders.add(tuple(page.choices))
    assert len(orders) > 10


@pytest.mark.parametrize(
    ("front", "last"), [("quiz: {shuffle: false}", "Last"), ("", "All of the above")]
)
def test_choices_keep_their_order_where_it_matters(client, course, front, last):
    written = ["Alpha", "Beta", "Gamma", "Delta", "Epsilon", "Zeta", "Eta"]
    body = "<quiz>\nWhich?\n" + "".join(f"- [ ] {w}\n" for w in written) + f"- [x] {last}\n</quiz>"

    page = LessonPage(client, make_lesson(course, body=body, front=front))

    assert list(page.choices) == [*written, last]


@pytest.mark.parametrize(
    ("count", "mark", "result"),
    [
        (5, 80, "4 of 5 80%, passed"),
        (3, 67, "2 of 3 66.6%, not passed"),
        (2, 0, "1 of 2 50%, passed"),
    ],
)
def test_pass_mark_is_compared_exactly(client, course, count, mark, result):
    lesson = make_lesson(course, body=quiz(count), front=f"quiz: {{pass_mark: {mark}}}")

    page = LessonPage(client, lesson).submit(*(f"Right {n}" for n in range(1, count)))

    assert page.result.startswith(result)


@pytest.mark.parametrize(
    ("picks", "right"), [(["One", "Two"], 1), (["One"], 0), (["One", "Two", "Three", "Four"], 0)]
)
def test_several_right_choices_must_be_picked_exactly(client, course, picks, right):
    page = LessonPage(client, make_lesson(course, body=SEVERAL)).submit(*picks)

    assert page.result.startswith(f"{right} of 1")


def test_blanks_ignore_case_and_outer_spaces_and_stay_text(client, course):
    body = "<quiz>\nFrom [[Straße]] to [[tools/call]].\n</quiz>"
    page = LessonPage(client, make_lesson(course, body=body))
    assert "tools/call" not in page.html

    assert page.submit(q0=[" STRASSE ", "Tools/Call"]).result.startswith("1 of 1")
    wrong = page.again().submit(q0=['"><b>x', "tools/call"])
    assert wrong.result.startswith("0 of 1")
    assert wrong.soup.select_one(".blanks input")["value"] == '"><b>x'


def test_saved_answers_come_back_after_a_reload(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(5)))

    assert page.save("Right 1").status_code == page.save("Wrong 2a").status_code == 204

    assert page.reload().picked == ["Right 1", "Wrong 2a"]
    assert page.submit("Right 3").result.startswith("2 of 5")


def test_second_tab_cannot_use_a_second_attempt(client, course):
    lesson = make_lesson(course, body=quiz(1), front="quiz: {attempts: 1}")
    first, second = LessonPage(client, lesson), LessonPage(client, lesson)
    first.submit("Wrong 1a")

    for page in (second.submit("Right 1"), first.submit("Right 1")):
        assert "no attempts left" in page.text
    assert [attempt.earned for attempt in Attempt.objects.all()] == [0]
    assert "Try again" not in first.again().text


@pytest.mark.django_db(transaction=True)
def test_tabs_that_submit_at_once_store_one_attempt(learner, course):
    lesson = make_lesson(course, body=quiz(1), front="quiz: {attempts: 1}")
    tabs = [LessonPage(client_of(learner), lesson) for _ in range(4)]

    pages = at_once(*(lambda tab=tab: tab.submit("Right 1") for tab in tabs))

    assert Attempt.objects.get().answers.count() == 1
    assert sum("these answers were not graded" in page.text for page in pages) == 3


def test_limited_quiz_hides_its_key_until_passed_or_used_up(client, learner, course):
    lesson = make_lesson(course, body=quiz(2), front="quiz: {attempts: 2}")

    page = LessonPage(client, lesson).submit("Right 1", "Wrong 2a")
    for html in (page.html, client.get(f"{page.url}attempts/1/").content.decode()):
        assert "1 of 2" in html
        assert not re.search("ZEBRA|Feedback|(choice|question) (good|bad)", html)

    assert "ZEBRA-2" in page.again().hand_in("Wrong 1a").text
    grant_attempts(learner, lesson, 1)
    assert "ZEBRA" not in page.reload().html
    assert "ZEBRA-2" in page.again().submit("Right 1", "Right 2").text


def test_passing_shows_the_key_with_attempts_to_spare(client, course):
    lesson = make_lesson(course, body=quiz(1), front="quiz: {attempts: 3}")

    assert "ZEBRA-1" in LessonPage(client, lesson).submit("Right 1").text


def test_open_form_is_graded_on_what_the_learner_saw(client, course):
    lesson = make_lesson(course, body=quiz(3))
    page = LessonPage(client, lesson)
    reordered = "<quiz>\nQuestion 1?\n- [ ] Wrong 1a\n- [x] Right 1\n</quiz>"
    publish(lesson, lesson_source("Tools", f"{reordered}\n\n{quiz(1, start=9)}"))

    result = page.submit("Right 1", "Right 2", "Right 3")

    assert result.result.startswith("3 of 3")
    assert result.prompts == ["Question 1?", "Question 2?", "Question 3?"]
    assert "Question 2?" in text_of(client.get(f"{page.url}attempts/1/"))
    assert page.again().prompts == ["Question 1?", "Question 9?"]


def test_form_from_before_a_time_limit_costs_no_attempt(client, course):
    lesson = make_lesson(course, body=quiz(1))
    page = LessonPage(client, lesson)
    publish(lesson, lesson_source("Tools", quiz(1), "quiz: {minutes: 5}"))

    assert "This quiz has changed" in page.submit("Right 1").text
    assert page.save("Right 1").status_code == 409
    assert not Attempt.objects.exists()


def test_voided_question_does_not_count(client, course):
    lesson = make_lesson(course, body=quiz(2))
    Question.objects.filter(prompt="Question 2?").update(voided=True)

    page = LessonPage(client, lesson).submit("Right 1", "Wrong 2a")

    assert page.result.startswith("1 of 1")
    assert "Not counted" in page.text


def test_forged_or_borrowed_form_grades_nothing(client, course):
    lesson, other = make_lesson(course, body=quiz(1)), make_lesson(course, "Other", quiz(1))
    page = LessonPage(client, lesson)

    page.submit("Right 1", ticket="forged")
    page.post(LessonPage(client, other).fields("Right 1"))
    page.post(LessonPage(client_of(make_user("other")), lesson).fields("Right 1"))

    assert not Attempt.objects.exists()


def test_attempts_are_private(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1))).submit("Right 1")

    for stranger in (Client(), client_of(make_user("other"))):
        assert stranger.get(f"{page.url}attempts/1/").status_code == 404


def test_best_attempt_counts_and_a_pass_stays(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1), front="require: quiz"))

    last = page.submit("Right 1").again().submit("Wrong 1a")

    assert "best: 100%" in last.text
    assert "Completed." in last.mark().text


@pytest.mark.parametrize(
    ("front", "result"), [("", "50%, passed"), ("quiz: {pass_mark: 51}", "50%, not passed")]
)
def test_course_gives_the_pass_mark_unless_the_lesson_does(client, course, front, result):
    course.pass_mark = 50
    course.save()
    page = LessonPage(client, make_lesson(course, body=quiz(2), front=front))

    assert result in page.submit("Right 1").result


def test_blanks_must_be_in_their_own_places(client, course):
    page = LessonPage(client, make_lesson(course, body="<quiz>\n[[one]] then [[two]]\n</quiz>"))

    assert page.submit(q0=["two", "one"]).result.startswith("0 of 1")


@pytest.mark.parametrize("odd", ["9" * 30, "-1", "²", "\0", ""])
def test_odd_values_pick_nothing(client, course, odd):
    page = LessonPage(client, make_lesson(course, body=quiz(2)))
    fields = {"q1": odd, "q1-seen": odd, f"q{odd}-seen": f"[{odd}, 1]", "page": odd}

    assert page.save("Right 1", **fields).status_code == 204
    assert page.submit("Right 1", **fields).result.startswith("1 of 2")
    assert client.get(f"{page.url}attempts/{'9' * 30}/").status_code == 404
    assert client.post(f"/review/?practise={odd}", {"card": odd}).status_code == 302
