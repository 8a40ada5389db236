import pytest
from django.utils import timezone

from courses.models import Completion
from quizzes.models import Attempt, Card
from teaching.models import Regrade
from teaching.regrades import applying
from tests.factories import client_of, lesson_source, make_lesson, publish, quiz
from tests.teaching.school import answer, complete, csv_rows, enrol, score, soup_of, table, words

PAGE = "/teach/demo/questions/tools/regrade/"


def which(choices):
    """A question with these one-letter choices, of which the capitals are right."""
    lines = [f"- [{'x' if letter.isupper() else ' '}] {letter.upper()}\n" for letter in choices]
    return f"<quiz>\nWhich?\n{''.join(lines)}</quiz>"


def rewrite(lesson, body, front=""):
    publish(lesson, lesson_source("Tools", body, front))


def form_of(response):
    return {
        box["name"]: box.get("value", "") for box in soup_of(response).select("form.card input")
    }


def regrade(client, page=PAGE, **query):
    preview = client.get(page, query)
    action = soup_of(preview).select_one("form.card")["action"]
    response = client.post(action, form_of(preview), follow=True)
    return words(soup_of(response).select_one("main > .notice"))


def void_page(question_id):
    return f"/teach/demo/questions/tools/void/{question_id}/"


def results():
    return list(Attempt.objects.order_by("pk").values_list("earned", "possible", "passed"))


@pytest.fixture
def lesson(course):
    return make_lesson(course, body=which("aBc"))


def test_a_corrected_key_changes_scores_only_on_the_regrade_and_only_once(
    lesson, red, teach, instructor
):
    learners = [enrol(red, f"learner{n}") for n in range(5)]
    for learner, pick in zip(learners, "BBCCC", strict=True):
        answer(learner, lesson, pick)
    complete(learners[0], lesson)
    before = results()
    rewrite(lesson, which("Cab"))

    preview = teach.get(PAGE)
    assert "5 attempts would change" in preview.text
    assert "the key was “B” and is now “C”" in preview.text
    assert table(soup_of(preview), "")[0][2:] == ["1 of 1 (100%) Passed", "0 of 1 (0%) Not passed"]
    assert "regrade." in words(soup_of(teach.get("/teach/demo/questions/")).select_one(".flags"))
    assert results() == before

    assert regrade(teach) == "Regraded. 5 attempts changed."
    assert results() == [(0, 1, False)] * 2 + [(1, 1, True)] * 3
    rows = csv_rows(teach.get("/teach/demo/progress.csv"))
    assert [row["mean_score"] for row in rows] == ["0", "0", "100", "100", "100"]
    assert list(Card.objects.order_by("learner").values_list("known", flat=True)) == [0, 0, 1, 1, 1]
    assert Completion.objects.count() == 1
    assert "regraded" in client_of(learners[2]).get(lesson.get_absolute_url()).text.lower()

    assert "No attempt would change" in teach.get(PAGE).text
    assert "0 attempts changed" in teach.post(PAGE, form_of(preview), follow=True).text
    record = Regrade.objects.get()
    assert record.instructor == instructor
    assert sorted(record.changes.values_list("old_earned", flat=True)) == [0, 0, 0, 1, 1]
    instructor.delete()
    assert Regrade.objects.get().instructor is None


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (which("Acd"), "the choice “B” is gone or reworded"),
        (which("abcD"), "the right choice “D” was not offered"),
        (which("aBC"), "it took one choice, and now needs several"),
    ],
)
def test_what_cannot_be_mapped_is_listed_and_keeps_its_mark(lesson, learner, teach, body, reason):
    answer(learner, lesson, "B")
    rewrite(lesson, body)

    text = words(soup_of(teach.get(PAGE)))

    assert f"1 answer to “Which?”: {reason}." in text
    assert "No attempt would change" in text


def test_blanks_are_marked_by_the_corrected_answer(course, learner, teach):
    lesson = make_lesson(course, body="<quiz>\nThe [[hots]] runs each of the clients.\n</quiz>")
    answer(learner, lesson, ["Host"])
    rewrite(lesson, "<quiz>\nThe [[host]] runs each of the clients.\n</quiz>")

    regrade(teach)

    assert results() == [(1, 1, True)]


def test_a_void_question_counts_in_no_attempt_until_it_is_restored(course, red, teach):
    lesson = make_lesson(course, body=quiz(2))
    unfair = score(enrol(red, "ann"), lesson, 1, 0).answers.get(position=1).version.question_id

    assert regrade(teach, void_page(unfair)) == "Regraded. 1 attempt changed."
    score(enrol(red, "bo"), lesson, 1, 0)
    assert results() == [(1, 1, True)] * 2
    assert "Question 2 Void" in words(soup_of(teach.get("/teach/demo/questions/tools/")))

    regrade(teach, void_page(unfair), undo=1)
    assert results() == [(1, 2, False)] * 2


def test_a_new_pass_mark_applies_on_the_regrade(course, learner, teach):
    lesson = make_lesson(course, body=quiz(2))
    score(learner, lesson, 1, 0)
    rewrite(lesson, quiz(2), "quiz: {pass_mark: 50}")

    regrade(teach)

    assert Attempt.objects.values_list("passed", "pass_mark").get() == (True, 50)


def test_nothing_is_applied_if_the_quiz_changed_after_the_preview(lesson, learner, teach):
    answer(learner, lesson, "A")
    rewrite(lesson, which("abC"))
    answer(learner, lesson, "C")
    rewrite(lesson, which("aBc"))
    previewed = form_of(teach.get(PAGE))
    rewrite(lesson, which("Abc"))

    assert "nothing was regraded" in teach.post(PAGE, previewed, follow=True).text
    assert results() == [(0, 1, False), (1, 1, True)]


def test_a_regrade_that_fails_halfway_changes_nothing(lesson, learner, teach, monkeypatch):
    attempt = answer(learner, lesson, "C")
    rewrite(lesson, which("abC"))
    monkeypatch.setattr(applying, "_record", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        regrade(teach)

    assert (results(), attempt.answers.get().right) == ([(0, 1, False)], False)


def test_a_class_instructor_regrades_their_class_and_voids_nothing(lesson, red, blue, tutor):
    answer(enrol(red, "own"), lesson, "C")
    answer(enrol(blue, "other"), lesson, "C")
    rewrite(lesson, which("abC"))
    client, question = client_of(tutor), lesson.questions.get()

    regrade(client)

    assert (
        client.post(void_page(question.pk), {"basis": f"{lesson.published_id} 70.0"}).status_code
        == 403
    )

    assert results() == [(1, 1, True), (0, 1, False)]
    assert not lesson.questions.get().voided


def test_earlier_regrades_count_only_the_attempts_that_the_reader_may_see(
    lesson, red, blue, tutor, teach
):
    answer(enrol(red, "own"), lesson, "C")
    answer(enrol(blue, "other"), lesson, "C")
    rewrite(lesson, which("abC"))

    regrade(teach)

    assert "by Instructor: 2 attempts changed" in teach.get(PAGE).text
    assert "by Instructor: 1 attempt changed" in client_of(tutor).get(PAGE).text


def test_a_regrade_leaves_what_a_later_review_has_shown(lesson, learner, teach):
    answer(learner, lesson, "B")
    rewrite(lesson, which("abC"))
    Card.objects.update(known=True, answered_at=timezone.now())

    regrade(teach)

    assert results() == [(0, 1, False)]
    assert Card.objects.get().known
