"""An exam keeps what the learner did, whatever the network, the clock or a second device does."""

from datetime import timedelta

import pytest
from django.utils import timezone

from quizzes.allowances import grant_minutes
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of


@pytest.fixture
def exam(course):
    return make_lesson(course, "Exam", quiz(3), "quiz: {minutes: 10}")


def arriving(page, path, data, seconds_to_spare):
    at = Attempt.objects.get().deadline - timedelta(seconds=seconds_to_spare)
    return page.client.post(page.url + path, data, **{"parley.arrived_at": at})


@pytest.mark.parametrize("closed_meanwhile", [False, True])
@pytest.mark.parametrize("path", ["quiz/save/", "quiz/"])
@pytest.mark.parametrize(("seconds_to_spare", "earned"), [(2, 1), (0, 0)])
def test_a_request_is_judged_by_its_arrival(
    client, learner, exam, wait, path, closed_meanwhile, seconds_to_spare, earned
):
    page = LessonPage(client, exam).start()
    wait(minutes=11)
    if closed_meanwhile:
        close_overdue(Attempt.objects.all())

    arriving(page, path, page.fields("Right 1"), seconds_to_spare)

    assert page.reload().result.startswith(f"{earned} of 3")
    assert learner.cards.filter(known=True).count() == earned


def test_a_correction_on_the_phone_outlasts_the_laptops_submit(client, learner, exam):
    laptop = LessonPage(client, exam).start().submit("Wrong 1a", "Wrong 2a", save="")
    LessonPage(client_of(learner), exam).submit("Right 1", "Wrong 2b", save="")

    assert laptop.submit("Right 2", "Right 3").result.startswith("3 of 3")


def test_an_answer_that_was_held_up_does_not_replace_a_newer_one(client, exam):
    page, earlier = LessonPage(client, exam).start(), timezone.now()

    page.save("Right 1")
    assert page.save("Wrong 1a", at=earlier).status_code == 204

    assert page.reload().picked == ["Right 1"]


def test_a_clock_that_runs_ahead_cannot_lock_an_answer(client, exam):
    page = LessonPage(client, exam).start()

    page.save("Wrong 1a", at=timezone.now() + timedelta(days=1))
    page.save("Right 1")

    assert page.reload().picked == ["Right 1"]


@pytest.mark.parametrize("front", ["quiz: {minutes: 10}", "quiz: {attempts: 1}"])
def test_loose_ends_are_named_before_an_attempt_is_used(client, course, front):
    body = f"{quiz(3)}\n\n<quiz>\n[[one]] and [[two]]\n</quiz>"
    page = LessonPage(client, make_lesson(course, body=body, front=front)).start()

    asked = page.submit("Right 1", "Right 3", q3=["one", ""], flag2="on")

    assert "unfinished: questions 2, 4. Flagged: question 3. Submit anyway" in asked.result
    assert asked.picked == ["Right 1", "Right 3"]
    assert not Attempt.objects.submitted().exists()
    assert asked.submit(q3=["one", ""], anyway="").result.startswith("2 of 4")


def test_an_open_page_learns_of_added_time_and_of_answers_given_elsewhere(client, learner, exam):
    page = LessonPage(client, exam).start()
    page.save("Right 2")
    grant_minutes(learner, exam, 5)

    def state(who):
        return who.get(f"{page.url}quiz/state/", {"ticket": page.fields()["ticket"]})

    assert 840 < state(client).json()["seconds"] <= 900
    assert list(state(client).json()["seen"]) == ["q1"]
    assert state(type(client)()).status_code == 404
    page.hand_in()
    assert state(client).json() == {"open": False}


@pytest.mark.parametrize("path", ["/", "/courses/demo/"])
def test_a_running_clock_shows_elsewhere(client, exam, wait, path):
    LessonPage(client, exam).start()
    assert "Your clock is running in Exam" in text_of(client.get(path))

    wait(minutes=10)
    assert "clock" not in text_of(client.get(path))


def test_readiness_and_review_say_what_a_second_exam_hides(client, course):
    course.topics = {"Basics": 1}
    course.save()
    exam = make_lesson(course, "Exam", quiz(2), "topic: Basics\nquiz: {minutes: 10}")
    LessonPage(client, exam).start().hand_in("Right 1").again().start()

    for path in ("/courses/demo/", "/review/"):
        text = text_of(client.get(path))
        assert "“Exam” is left out. The answers are hidden while your attempt is" in text
        assert "0 questions" not in text
        assert "once you have taken" not in text


def test_a_worse_retake_names_the_pass_that_counts(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1))).submit("Right 1")

    assert "the one that counts: 100%, passed" in page.again().submit("Wrong 1a").result


def test_marking_complete_without_a_script_keeps_the_picks(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(2)))
    button = page.soup.select_one("#p-mark[form=p-quiz]")

    client.post(button["formaction"], page.fields("Right 1") | {button["name"]: button["value"]})

    assert "Completed." in page.reload().text
    assert page.reload().picked == ["Right 1"]


def test_an_attempt_whose_questions_are_all_void_neither_passes_nor_is_used(client, course):
    lesson = make_lesson(course, body=quiz(1), front="require: quiz\nquiz: {attempts: 1}")
    lesson.questions.update(voided=True)

    page = LessonPage(client, lesson).submit("Wrong 1a")

    assert page.result.startswith("No score")
    assert not Attempt.objects.get().passed
    assert "1 attempt left" in page.text
    assert "Completed." in page.mark().text


@pytest.mark.parametrize("rules", ["draw: 1", "draw: 1, minutes: 5"])
def test_a_draw_with_only_void_questions_says_so_and_offers_no_start(client, course, rules):
    lesson = make_lesson(course, body=quiz(2), front=f"quiz: {{{rules}}}")
    lesson.questions.filter(prompt="Question 1?").update(voided=True)
    stale = LessonPage(client, lesson)
    assert stale.soup.select("#p-quiz button")

    lesson.questions.update(voided=True)

    assert "withdrawn every question" in stale.reload().text
    assert not stale.reload().soup.select("#p-quiz button")


def test_voiding_changes_later_draws_but_no_page_that_is_open(client, course):
    lesson = make_lesson(course, body=quiz(4), front="quiz: {draw: 3}")
    page = LessonPage(client, lesson)
    lesson.questions.filter(prompt=page.prompts[0]).update(voided=True)

    result = page.submit(*(text for text in page.choices if text.startswith("Right")))

    assert result.prompts == page.prompts
    assert result.result.startswith("2 of 2")
    assert len(result.again().prompts) == 3
    assert page.prompts[0] not in result.again().prompts
