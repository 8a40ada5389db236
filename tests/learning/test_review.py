import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.utils import timezone

from courses.models import Lesson
from quizzes.models import Attempt, Card
from quizzes.readiness import readiness_of, strengths_of
from tests.factories import client_of, lesson_source, make_lesson, make_user, publish, quiz
from tests.learning.forms import LessonPage, text_of


class ReviewPage(LessonPage):
    def __init__(self, client, url="/review/"):
        self.client, self.response = client, client.get(url, follow=True)
        self.soup = BeautifulSoup(self.response.content, "html.parser")
        self.text = text_of(self.response)

    def answer(self, pick):
        form = self.soup.select_one("#p-quiz")
        return self.client.post(form["action"], self.fields(pick))


@pytest.fixture
def course(course):
    course.topics = {"Basics": 3, "Safety": 1}
    course.save()
    return course


@pytest.fixture
def lesson(course):
    make_lesson(course, "Locks", quiz(2, start=21), "topic: Safety")
    return make_lesson(course, body=quiz(2), front="topic: Basics")


def strengths(course, learner):
    readiness = readiness_of(course, learner.pk)
    in_reports = strengths_of(course, [learner.pk])[learner.pk]
    assert (in_reports.percent, in_reports.answered) == (readiness.percent, readiness.answered)
    return [topic.percent for topic in readiness.topics], readiness.percent


def test_missed_question_returns_first_and_no_grade_changes(client, lesson, wait):
    LessonPage(client, lesson).submit("Right 1", "Wrong 2a")
    assert "1 question is due for review" in text_of(client.get("/"))

    page = ReviewPage(client)
    assert page.prompts == ["Question 2?"]
    assert "ZEBRA" not in page.text
    assert "ZEBRA-2" in text_of(page.answer("Right 2"))
    assert "Nothing is due now" in ReviewPage(client).text

    wait(days=1)
    assert ReviewPage(client).prompts == ["Question 2?"]
    wait(days=5)
    assert "2 questions due" in ReviewPage(client).text
    assert [attempt.earned for attempt in Attempt.objects.all()] == [1]


def test_answer_sent_twice_counts_once(client, lesson):
    LessonPage(client, lesson).submit("Wrong 1a", "Right 2")
    page = ReviewPage(client)
    page.answer("Wrong 1b")
    before = list(Card.objects.order_by("id").values())

    assert page.answer("Right 1").status_code == 302
    assert list(Card.objects.order_by("id").values()) == before


def test_hidden_key_stays_out_of_review_practice_and_readiness(client, learner, course):
    lesson = make_lesson(course, body=quiz(2), front="topic: Basics\nquiz: {attempts: 2}")
    LessonPage(client, lesson).submit("Right 1", "Wrong 2a")
    cards = ",".join(str(card.pk) for card in Card.objects.all())

    for url in ("/review/", f"/review/?practise={cards}", "/courses/demo/-/practise/?topic=Basics"):
        assert ReviewPage(client, url).prompts == []
    assert strengths(course, learner) == ([0, 0], 0)


def test_review_uses_own_cards_of_live_questions_only(client, lesson):
    LessonPage(client, lesson).submit("Wrong 1a", "Wrong 2a")
    url = f"/review/?practise={Card.objects.first().pk}"
    assert ReviewPage(client_of(make_user("other")), url).prompts == []

    publish(lesson, lesson_source("Tools", quiz(1, start=2)))
    assert "1 question due" in ReviewPage(client).text
    Lesson.objects.update(archived=True)
    assert ReviewPage(client).prompts == []


def test_readiness_weighs_topics_and_fades(client, learner, course, lesson, wait):
    LessonPage(client, lesson).submit("Right 1", "Right 2")

    page = text_of(client.get("/courses/demo/"))
    assert "Readiness: 75%" in page
    assert "take the quiz in Locks" in page
    wait(days=10)
    assert strengths(course, learner) == ([50, 0], 38)
    assert "practise Basics" in text_of(client.get("/courses/demo/"))


def test_answers_with_the_key_fresh_in_mind_raise_nothing(client, learner, course, lesson, wait):
    page = LessonPage(client, lesson).submit("Right 1", "Wrong 2a")

    page.again().submit("Right 1", "Right 2")
    ReviewPage(client).answer("Right 2")
    assert strengths(course, learner) == ([50, 0], 38)

    wait(days=1)
    ReviewPage(client).answer("Right 2")
    assert strengths(course, learner) == ([100, 0], 75)


def test_little_evidence_gives_little_strength(client, learner, course):
    make_lesson(course, "Many", quiz(20, start=11), "topic: Basics")
    LessonPage(client, make_lesson(course, body=quiz(1), front="topic: basics")).submit("Right 1")

    assert strengths(course, learner) == ([10, 0], 10)


def test_practice_asks_ten_of_the_topic_weakest_first(client, course, lesson):
    many = make_lesson(course, "Many", f"## Safety\n\n{quiz(12, start=31)}", "topic: Basics")
    LessonPage(client, many).submit(*(f"Right {n}" for n in range(31, 42)))
    LessonPage(client, lesson).submit("Wrong 1a")

    page = ReviewPage(client, "/courses/demo/-/practise/?topic=Safety")

    assert page.prompts == ["Question 42?"]
    assert "10 questions to go" in page.text
    rest = BeautifulSoup(page.answer("Right 42").content, "html.parser").find(
        attrs={"name": "practise"}
    )
    assert "9 questions to go" in ReviewPage(client, f"/review/?practise={rest['value']}").text


@pytest.mark.parametrize(
    ("url", "words"),
    [("/", "1 question is due"), ("/review/", "1 question due"), ("/courses/demo/", "ness: 38%")],
)
def test_abandoned_exam_counts_without_a_visit_to_its_page(client, course, wait, url, words):
    make_lesson(course, "Locks", quiz(2, start=21), "topic: Safety")
    exam = make_lesson(course, body=quiz(2), front="topic: Basics\nquiz: {minutes: 5}")
    LessonPage(client, exam).start().save("Right 1")
    wait(hours=1)

    assert words in text_of(client.get(url))


def test_voided_question_does_not_hold_a_topic_back(client, learner, course, lesson):
    LessonPage(client, lesson).submit("Right 1", "Wrong 2a")

    lesson.questions.filter(prompt="Question 2?").update(voided=True)

    assert strengths(course, learner) == ([100, 0], 75)
    assert ReviewPage(client).prompts == []


def test_next_review_is_never_said_to_be_in_the_past(client, lesson, wait):
    page = LessonPage(client, lesson).submit("Right 1", "Right 2")
    wait(days=10)
    page.again().submit("Right 1", "Right 2")

    assert ReviewPage(client).response.context["next_due"] > timezone.now()


def test_older_attempt_as_a_visitor_does_not_make_the_key_stale(learner, course, lesson, wait):
    visitor = LessonPage(Client(), lesson).submit("Wrong 1a", "Right 2").client
    wait(days=1)
    LessonPage(client_of(learner), lesson).submit("Wrong 1a", "Right 2")
    visitor.force_login(learner)

    ReviewPage(visitor).answer("Right 1")

    assert strengths(course, learner) == ([50, 0], 38)
