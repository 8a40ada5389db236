"""Each kind of question works wherever questions appear."""

from bs4 import BeautifulSoup
from django.urls import reverse
from playwright.sync_api import expect

from quizzes.models import Answer
from teaching.simulation import add_simulated_class
from tests.factories import client_of, lesson_source, make_lesson
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.learning.forms import LessonPage, text_of
from tests.quizzes.every_kind import BODY, STEPS, UNITS, filled_in
from tests.teaching.school import csv_rows

ONE_WRONG = UNITS | STEPS | {"Power": "pascal"}


def test_a_plain_form_takes_every_kind_and_downloads_name_the_answers(course, learner, instructor):
    page = LessonPage(client_of(learner), make_lesson(course, body=BODY))
    assert not any(key in page.text for key in ("colour", "9.81", "ZEBRA"))

    result = page.submit(**filled_in(page.soup, ONE_WRONG))

    assert result.result.startswith("7 of 8 87.5%, passed")
    assert "2 of 3 points Partly right" in result.text
    assert "The right answer: watt" in result.text
    rows = csv_rows(client_of(instructor).get("/teach/demo/answers.csv"))
    assert [(row["answer"], row["right"], row["points"], row["out_of"]) for row in rows[2:]] == [
        ("9,8", "1", "1", "1"),
        ("Force → newton | Energy → joule | Power → pascal", "0", "2", "3"),
        ("1. Knead | 2. Prove | 3. Bake", "1", "1", "1"),
    ]
    [attempt] = page.client.get("/me/data.json").json()["attempts"]
    assert (attempt["right"], attempt["total"]) == (7, 8)
    assert attempt["answers"][3]["answer"][2] == "Power → pascal"


def test_pairs_and_steps_are_shuffled_even_where_choices_are_not(course, learner):
    page = LessonPage(
        client_of(learner), make_lesson(course, body=BODY, front="quiz: {shuffle: no}")
    )
    seen = set()
    for _ in range(12):
        fields = filled_in(page.soup)
        seen.add((fields["q0"], *fields["q3"], *fields["q4"]))
        page = page.submit(**fields).again()

    assert [len(set(column)) > 1 for column in zip(*seen, strict=True)] == [False] + [True] * 6


def test_review_asks_a_missed_question_of_any_kind(course, learner):
    page = LessonPage(client_of(learner), make_lesson(course, body=BODY))
    page.submit(**filled_in(page.soup, ONE_WRONG))

    soup = BeautifulSoup(page.client.get("/review/").content, "html.parser")
    fields = {box["name"]: box["value"] for box in soup.select("#p-quiz input")}
    fields["q3"] = [soup.find("option", string=unit)["value"] for unit in UNITS.values()]

    assert "Right." in text_of(page.client.post("/review/", fields))


def test_the_preview_marks_every_kind(course, author):
    make_lesson(course)
    client, source = client_of(author), lesson_source("Tools", BODY)
    shown = client.post(reverse("authoring:preview", args=["demo", "tools"]), {"source": source})
    fields = filled_in(BeautifulSoup(shown.content, "html.parser"))

    marked = client.post(
        reverse("authoring:preview", args=["demo", "tools"]),
        {"source": source, "ticket": "", **fields},
    )

    assert "8 of 8" in text_of(marked)


def test_a_simulated_class_answers_every_kind_and_has_statistics(course, instructor):
    make_lesson(course, body=BODY)

    add_simulated_class(course, 40)

    for position in range(5):
        assert len({each.credit for each in Answer.objects.filter(position=position)}) > 1
    text = text_of(client_of(instructor).get("/teach/demo/questions/tools/"))
    for words in ("Key: “colour or color”", "Force → newton Right", "Bake: place 3 Right"):
        assert words in text


def test_every_kind_works_by_keyboard_on_a_phone(
    live_server, page, sign_in, course, learner, instructor
):
    sign_in(page, learner)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(make_lesson(course, body=BODY).get_absolute_url())

    page.get_by_label("range(2)").press("Space")
    for field, text in zip(page.get_by_label("Blank 1").all(), ["colour", "9.8"], strict=True):
        field.press_sequentially(text)
    for label, option in (UNITS | STEPS).items():
        page.get_by_role("combobox", name=label).press_sequentially(option)
    expect(page.locator("#p-quiz")).to_contain_text("Saved.")
    expect(page.locator("#p-quiz")).not_to_contain_text("unanswered")
    page.reload()
    assert_accessible(page)
    page.get_by_role("button", name="Submit").press("Enter")

    expect(page.locator("#p-quiz-status")).to_contain_text("8 of 8")
    assert_no_sideways_scroll(page)
    assert_accessible(page)

    sign_in(page, instructor)
    for path in ("questions/tools/", f"attempts/{learner.attempts.get().pk}/"):
        page.goto(f"/teach/demo/{path}")
        assert_no_sideways_scroll(page)
        assert_accessible(page)
