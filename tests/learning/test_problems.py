"""Learners' notes to the staff."""

import pytest

from learning.models import ProblemReport
from tests.factories import client_of, lesson_source, make_lesson, publish, quiz
from tests.learning.forms import LessonPage, text_of
from tests.teaching.school import soup_of

NOTE = "<b>B</b> is right too"


@pytest.fixture
def lesson(course):
    return make_lesson(course, body=f"## Errors\n\n{quiz(2)}")


def test_a_note_reaches_the_staff_where_they_look_and_is_answered_once(
    client, lesson, author, instructor
):
    link = LessonPage(client, lesson).soup.select(".question a.report")[1]["href"]
    seen = lesson.published_id
    publish(lesson, lesson_source("Tools", f"More.\n\n{quiz(2)}"))
    for _ in range(2):
        client.post(link, {"text": NOTE})
    report, teach, write = ProblemReport.objects.get(), client_of(instructor), client_of(author)
    page = f"/teach/demo/problems/{report.pk}/"

    assert (report.revision_id, report.version.position) == (seen, 1)
    assert f"of question 2: {NOTE}" in LessonPage(write, lesson).text
    items = soup_of(teach.get("/teach/demo/questions/tools/")).select(".item")
    assert [NOTE in item.text for item in items] == [False, True]
    assert ["Learner," in text_of(who.get(page)) for who in (teach, write)] == [True, False]

    write.post(page, {"reply": "Mended <now>."})
    late = teach.post(page, {"reply": "Not so."})

    assert "You had written: Not so." in text_of(late)
    assert NOTE not in LessonPage(write, lesson).text
    assert "1 of your reports has been answered" in text_of(client.get("/"))
    assert "Mended <now>." in text_of(client.get("/me/reports/"))
    assert "answered" not in text_of(client.post("/me/reports/", {"read": report.pk}, follow=True))


def test_a_note_on_a_lesson_names_its_heading(client, lesson):
    link = LessonPage(client, lesson).soup.select("a.report")[-1]["href"]

    client.post(link, {"text": "Typo", "place": "Errors"})

    assert ProblemReport.objects.values_list("place", "version").get() == ("Errors", None)


def test_the_eleventh_note_in_an_hour_waits_and_keeps_its_text(client, lesson, wait):
    address = f"{lesson.get_absolute_url()}problem/"

    pages = [client.post(address, {"text": f"Note {n}"}) for n in range(11)]

    assert "Send this one later" in text_of(pages[-1])
    assert "Note 10" in text_of(pages[-1])
    wait(minutes=61)
    assert client.post(address, {"text": "Note 10"}).status_code == 302


def test_a_report_shows_nothing_of_a_question_that_was_not_asked(client, course):
    exam = make_lesson(course, "Exam", quiz(1), "quiz: {minutes: 5}")
    version = exam.published.question_versions.get()
    address = f"{exam.get_absolute_url()}problem/?question={version.pk}"

    pages = client.get(address), client.post(address, {"text": "?"}, follow=True)

    assert "staff have your note" in text_of(pages[1])
    for text in [page.text for page in pages] + [client.get("/me/data.json").text]:
        assert not any(word in text for word in ("Question 1?", "Right 1", "ZEBRA"))


def test_sending_a_note_leads_back_to_the_exam_whose_clock_runs(client, course):
    exam = make_lesson(course, "Exam", quiz(1), "quiz: {minutes: 5}")

    page = client.post(f"{exam.get_absolute_url()}problem/", {"text": "Typo"}, follow=True)

    assert page.request["PATH_INFO"] == exam.get_absolute_url()
    assert "staff have your note" in text_of(page)
