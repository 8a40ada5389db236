import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from quizzes.allowances import grant_minutes
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, at_once, text_of

BANK = f"Rules.\n\n## Basics\n\n{quiz(6)}\n\n## Safety\n\n{quiz(6, start=11)}"


@pytest.fixture
def timed(course):
    return make_lesson(course, "Exam", quiz(5), "quiz: {minutes: 10}")


@pytest.fixture
def exam(course):
    course.topics = {"Basics": 1, "Safety": 1}
    course.save()
    make_lesson(course, "Locks", front="topic: Safety")
    return make_lesson(course, "Exam", BANK, "quiz: {minutes: 10, draw: {Basics: 3, Safety: 2}}")


def seconds_left(page):
    return int(page.soup.select_one("[role=timer]")["data-seconds"])


def test_exam_shows_only_its_rules_until_started(client, exam):
    for who in (client, Client()):
        page = LessonPage(who, exam)
        assert "5 questions in 10 minutes" in page.text
        assert "Question 1" not in page.html
        assert not page.soup.select("article h2")
    assert "Sign in to take this quiz" in page.text


def test_draw_follows_headings_and_prefers_unseen_questions(client, exam):
    first = LessonPage(client, exam).start()
    second = first.hand_in().again().start()

    numbers = [int(prompt.split()[1].rstrip("?")) for prompt in first.prompts]
    assert [number > 10 for number in numbers] == [False, False, False, True, True]
    assert len(set(first.prompts + second.prompts)) == 10
    assert "Question" not in text_of(client.get("/search/?q=Right"))


def test_reload_on_another_device_resumes_with_the_clock_running(client, learner, timed, wait):
    page = LessonPage(client, timed).start()
    page.save("Right 1")
    page.save("Right 2", flag1="on")
    wait(minutes=6)

    resumed = LessonPage(client_of(learner), timed)

    assert resumed.picked == ["Right 1", "Right 2"]
    assert resumed.soup.select_one("[name=flag1]").has_attr("checked")
    assert 200 < seconds_left(resumed) <= 240


def test_late_answers_do_not_count(client, timed, wait):
    page = LessonPage(client, timed).start()
    page.save("Right 1")
    wait(minutes=15)

    assert page.save("Right 2").status_code == 409
    result = page.post(page.fields("Right 3", "Right 4")).result

    assert result.startswith("1 of 5")
    assert "Time ran out" in result


def test_abandoned_attempt_closes_with_what_was_saved(client, timed, wait):
    LessonPage(client, timed).start().save("Right 1")
    wait(days=1)

    close_overdue(Attempt.objects.all())

    attempt = Attempt.objects.get()
    assert (attempt.earned, attempt.submitted_at) == (1, attempt.started_at + timedelta(minutes=10))


def test_extra_time_extends_this_attempt_and_the_next(client, learner, timed):
    page = LessonPage(client, timed).start()

    grant_minutes(learner, timed, 5)

    assert 840 < seconds_left(page.reload()) <= 900
    assert 840 < seconds_left(page.hand_in().again().start()) <= 900


def test_second_start_does_not_restart_the_clock(client, timed, wait):
    rules = LessonPage(client, timed)
    rules.start()
    wait(minutes=6)

    assert seconds_left(rules.start()) <= 240


@pytest.mark.django_db(transaction=True)
def test_starts_at_once_make_one_attempt(learner, timed):
    tabs = [LessonPage(client_of(learner), timed) for _ in range(4)]

    pages = at_once(*(tab.start for tab in tabs))

    assert Attempt.objects.count() == 1
    assert [len(page.prompts) for page in pages] == [5] * 4


def test_submit_without_start_grades_nothing(client, timed):
    LessonPage(client, timed).submit(q0="0")

    assert not Attempt.objects.exists()


def test_answers_save_without_javascript(client, timed):
    page = LessonPage(client, timed).start().hand_in("Right 2", save="")

    assert page.picked == ["Right 2"]
    assert Attempt.objects.open().exists()


def test_result_gives_topics_with_their_lessons(client, exam):
    page = LessonPage(client, exam).start()

    result = page.hand_in(*[text for text in page.choices if text.startswith("Right")][:4])

    assert "Basics 3/3 Safety 1/2 Locks" in result.text
    assert result.text.count("ZEBRA") == 5


def test_earlier_attempt_keeps_its_topics_even_if_there_is_only_one(client, course):
    make_lesson(course, "Locks", front="topic: Safety")
    lesson = make_lesson(course, "Exam", f"## Safety\n\n{quiz(2)}", "quiz: {minutes: 10}")

    result = LessonPage(client, lesson).start().hand_in("Right 1")

    assert "Safety 1/2 Locks" in result.text
    assert "Safety 1/2 Locks" in text_of(client.get(f"{result.url}attempts/1/"))


def test_small_topics_are_left_out_while_they_would_give_marks_away(client, course):
    body = f"## Basics\n\n{quiz(3)}\n\n## Safety\n\n{quiz(1, start=4)}"
    lesson = make_lesson(course, "Exam", body, "quiz: {minutes: 10, attempts: 2}")

    result = LessonPage(client, lesson).start().hand_in("Right 4")

    assert result.result.startswith("1 of 4")
    assert "1/1" not in result.text + text_of(client.get(f"{result.url}attempts/1/"))


def test_headings_and_notes_inside_questions_stay_inside(client, course):
    question = "### Okapi\n\nWhat?\n- [x] A\n- [ ] B\n\n## Zebra\n\nSo.[^b]\n\n[^b]: Zebra"
    body = f"Rules.\n\n<quiz>\n{question}\n</quiz>\n\n{quiz(1)}"
    lesson = make_lesson(course, "Exam", body, "quiz: {minutes: 10}")

    shown = LessonPage(client, lesson).html.lower()

    assert "okapi" not in shown
    assert "zebra" not in shown
    for word in ("okapi", "zebra"):
        assert "Nothing was found" in text_of(client.get(f"/search/?q={word}"))


def test_earlier_key_is_hidden_while_the_clock_runs(client, timed):
    page = LessonPage(client, timed).start().hand_in("Wrong 1a")
    assert "ZEBRA" in text_of(client.get(f"{page.url}attempts/1/"))
    assert re.search(r"Question \d\?", text_of(client.get("/review/")))

    page.again().start()

    assert "ZEBRA" not in text_of(client.get(f"{page.url}attempts/1/"))
    assert not re.search(r"Question \d\?", text_of(client.get("/review/")))


pick = st.tuples(st.integers(1, 3), st.sampled_from(["Right {}", "Wrong {}a"]))
step = st.tuples(st.sampled_from(["save"] * 3 + ["reload", "wait", "submit"]), st.booleans(), pick)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.lists(step, min_size=3, max_size=10))
def test_no_order_of_events_loses_an_answer_or_counts_a_late_one(client, timed, wait, steps):
    with transaction.atomic():
        tabs = [LessonPage(client, timed).start()] * 2
        deadline, expected, over = Attempt.objects.get().deadline, {}, False
        for action, tab, (number, wording) in steps:
            page, choice = tabs[tab], wording.format(number)
            over = over or timezone.now() >= deadline
            if action == "save":
                assert page.save(choice).status_code == (409 if over else 204)
                expected |= {} if over else {number: choice}
            elif action == "submit":
                page.submit(choice, anyway="")
                # What the page showed as picked is older than what was saved since.
                picked = {} if choice in page.picked else {number: choice}
                expected, over = expected if over else expected | picked, True
            elif action == "wait":
                wait(minutes=4)
            elif not over:
                tabs[tab] = page.reload()
                assert tabs[tab].picked == [expected[n] for n in sorted(expected)]
        wait(minutes=10)

        result = tabs[0].reload()

        assert result.picked == [expected[n] for n in sorted(expected)]
        assert result.result.startswith(f"{sum('Right' in c for c in expected.values())} of 5")
        transaction.set_rollback(True)
