"""Classes and results for the tests of teaching."""

import csv
import io
import re

from bs4 import BeautifulSoup
from django.utils import timezone

from courses.progress import mark_complete
from quizzes.attempts import submit_attempt
from quizzes.changes import Changes, Given
from quizzes.dealing import deal
from quizzes.history import Taker
from quizzes.models import Attempt
from tests.factories import give_role, make_user
from tests.harness.visitor import read_form


def enrol(course_class, handle, **fields):
    return give_role(make_user(handle, **fields), course_class.course, "learner", course_class)


def complete(learner, *lessons, at=None):
    for lesson in lessons:
        mark_complete(learner.pk, lesson, at or timezone.now())


def answer(learner, lesson, *picks):
    """Submit the next attempt with the choices of these texts. A list fills a question's blanks."""
    number = Attempt.objects.filter(learner=learner, lesson=lesson).count() + 1
    ticket, answers = deal(lesson, number, learner.pk)
    changes, typed = Changes(timezone.now()), (pick for pick in picks if isinstance(pick, list))
    for shown in answers:
        choices = [shown.version.content.choices[index].text for index in shown.order]
        places = [str(place) for place, text in enumerate(choices) if text in picks]
        values = places if choices else next(typed, [])
        changes.answers[shown.position] = Given(values, changes.arrived_at)
    submit_attempt(Taker(learner.pk), lesson, ticket, changes, anyway=True)
    return Attempt.objects.get(learner=learner, lesson=lesson, number=number)


def score(learner, lesson, *marks):
    """Answer a `factories.quiz`, with 1 for right and 0 for wrong."""
    picks = [f"Right {n}" if mark else f"Wrong {n}a" for n, mark in enumerate(marks, 1)]
    return answer(learner, lesson, *picks)


def press(client, page, button, **typed):
    """Send the form that holds `button`, as `page` showed it. Return the page that follows."""
    action, fields = read_form(page.text, button)
    return client.post(action or page.request["PATH_INFO"], fields | typed, follow=True)


def confirm(client, page, **typed):
    """Answer yes to a page that asks first."""
    button = soup_of(page).select_one("button[name=confirm]")
    return press(client, page, button.get_text().strip(), **typed)


def invite(client, course_class, text="Ada Example, ada@example.com"):
    address = f"/teach/demo/classes/{course_class.pk}/roster/"
    return confirm(client, client.post(address, {"text": text}))


def links_on(response):
    return re.findall(r"http://testserver/teach/~invitation/\w+/", response.text)


def soup_of(response):
    return BeautifulSoup(response.content, "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def figures(element):
    return {words(box.dt): words(box.dd) for box in element.select("dl.figures > div")[::-1]}


def table(element, selector="#results"):
    """The rows of a table, each a list of its cells' words."""
    rows = element.select(f"{selector} tbody tr")
    return [[words(cell) for cell in row.find_all(["th", "td"])] for row in rows]


def csv_rows(response):
    text = b"".join(response.streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))
