"""After a ruling, everything shows what it would if the key had always been right."""

import pytest

from quizzes.models import Answer, Attempt, Card
from quizzes.readiness import readiness_of
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of
from tests.quizzes.every_kind import BODY, filled_in
from tests.teaching.school import answer, enrol, press, soup_of, words
from tests.teaching.test_regrading import PAGE, regrade, results, rewrite, void_page, which

ACCEPT = "/teach/demo/questions/tools/accept/"
CITIES = "<quiz>\nCapital of {}?\n- [{}] Paris\n- [{}] Oslo\n- [ ] Rome\n</quiz>"


@pytest.fixture
def lesson(course):
    return make_lesson(course, body=which("aBc"))


def hold_to(client, question):
    select = soup_of(client.get(PAGE)).select_one(".earlier select")
    option = select.find("option", string=question)
    regrade(client, **{select["name"]: option["value"]})


def override(client, attempt, points, reason="Fair point", **more):
    fields = {"position": 0, "points": points, "reason": reason, **more}
    return client.post(f"/teach/demo/attempts/{attempt.pk}/", fields, follow=True)


@pytest.mark.parametrize("stored", [True, False])
def test_an_attempt_under_way_gets_the_corrected_key(lesson, red, teach, stored):
    page = LessonPage(client_of(enrol(red, "ann")), lesson)
    if stored:
        page.save("C")
    else:
        answer(enrol(red, "bo"), lesson, "C")
    rewrite(lesson, which("abC"))

    regrade(teach)

    assert page.submit("C").result.startswith("1 of 1")
    assert "The key was corrected" in page.reload().text


def test_pages_show_the_corrected_key_and_its_explanation(course, learner, teach):
    lesson = make_lesson(course, body=which("aBc").replace("</", "\nOld reason.\n</"))
    attempt = answer(learner, lesson, "A")
    rewrite(lesson, which("Cab").replace("</", "\nNew reason.\n</"))

    assert regrade(teach) == "Regraded. 0 attempts changed."

    own = LessonPage(client_of(learner), lesson).text
    for text in (own, text_of(teach.get(f"/teach/demo/attempts/{attempt.pk}/"))):
        assert "C The right answer" in text
        assert "B The right answer" not in text
        assert "The key was corrected after this question was asked. New reason." in text


def test_review_and_readiness_are_those_of_a_key_that_was_always_right(course, red, teach):
    course.topics = {"Basics": 1}
    course.save()
    lesson = make_lesson(course, body=which("aBc"), front="topic: Basics")
    ann, bo = enrol(red, "ann"), enrol(red, "bo")
    answer(ann, lesson, "C")
    answer(ann, lesson, "C")
    rewrite(lesson, which("abC"), "topic: Basics")
    answer(bo, lesson, "C")

    regrade(teach)

    assert [readiness_of(course, each.pk).percent for each in (ann, bo)] == [100, 100]
    assert len({card.schedule["stability"] for card in Card.objects.all()}) == 1
    assert "Nothing is due now" in text_of(client_of(ann).get("/review/"))


def test_every_kind_follows_its_corrected_key(course, learner, teach):
    wrong = BODY.replace("colour or color", "color-blind").replace("9.81", "8.91")
    wrong = wrong.replace("Force -> newton", "Force -> joule\n- -> newton")
    wrong = wrong.replace("2. Prove\n3. Bake", "2. Bake\n3. Prove").replace("points=2", "")
    lesson = make_lesson(course, body=wrong)
    page = LessonPage(client_of(learner), lesson)
    assert page.submit(**filled_in(page.soup)).result.startswith("3 of 7")
    rewrite(lesson, BODY)

    regrade(teach)

    assert page.reload().result.startswith("8 of 8")
    assert not page.reload().soup.select(".question .bad")


def test_another_question_with_the_same_choices_changes_nothing(course, learner, teach):
    lesson = make_lesson(course, body=CITIES.format("France", "x", " "))
    answer(learner, lesson, "Paris")
    rewrite(lesson, CITIES.format("Norway", " ", "x"))

    assert "No attempt would change" in teach.get(PAGE).text
    teach.post(PAGE, {"basis": f"{lesson.published_id} 70.0"})

    assert results() == [(1, 1, True)]


def test_staff_can_hold_a_reworded_question_to_its_new_key(course, learner, teach):
    lesson = make_lesson(course, body=CITIES.format("Norwya", "x", " "))
    answer(learner, lesson, "Oslo")
    rewrite(lesson, CITIES.format("Norway today", " ", "x"))

    hold_to(teach, "Question 1: Capital of Norway today?")

    assert results() == [(1, 1, True)]
    assert "Right 1 of 1" in text_of(teach.get("/teach/demo/questions/tools/"))
    assert "No attempt would change" in teach.get(PAGE).text


@pytest.mark.parametrize("wording", ["Norwya", "Norway today"])
def test_an_answer_held_to_a_new_wording_is_voided_with_either(course, learner, teach, wording):
    lesson = make_lesson(course, body=f"{CITIES.format('Norwya', 'x', ' ')}\n\n{quiz(1)}")
    answer(learner, lesson, "Oslo", "Right 1")
    rewrite(lesson, f"{CITIES.format('Norway today', ' ', 'x')}\n\n{quiz(1)}")
    hold_to(teach, "Question 1: Capital of Norway today?")
    held = Answer.objects.get(position=0)
    versions = {"Norwya": held.version, "Norway today": held.correction.source}
    assert len({version.question_id for version in versions.values()}) == 2

    regrade(teach, void_page(versions[wording].question_id))

    assert results() == [(1, 1, True)]


def test_a_deleted_question_can_be_given_a_key_or_voided(course, learner, teach):
    lesson = make_lesson(course, body=f"{which('aBc')}\n\n{quiz(1)}")
    question_id = answer(learner, lesson, "C", "Right 1").answers.get(position=0).question_id
    rewrite(lesson, quiz(1))
    card = soup_of(teach.get(PAGE)).select_one(".earlier")
    box = next(label.input for label in card.select(".choice label") if words(label) == "C")

    regrade(teach, **{card.select_one("select")["name"]: "own", box["name"]: box["value"]})
    assert results() == [(2, 2, True)]

    assert card.a["href"] == void_page(question_id)
    regrade(teach, void_page(question_id))
    assert results() == [(1, 1, True)]


def test_a_regrade_opened_for_one_class_stays_with_it(lesson, red, blue, teach):
    answer(enrol(red, "ann"), lesson, "C")
    answer(enrol(blue, "bo"), lesson, "C")
    under_way = LessonPage(client_of(enrol(blue, "cy")), lesson)
    under_way.save("C")
    rewrite(lesson, which("abC"))
    link = soup_of(teach.get("/teach/demo/questions/tools/", {"class": red.pk})).find(
        "a", string="Regrade"
    )

    regrade(teach, link["href"])
    under_way.submit("C")

    assert [earned for earned, _, _ in results()] == [1, 0, 0]


def test_a_key_that_is_put_back_reaches_a_learner_who_has_moved_class(lesson, red, blue, teach):
    ann = enrol(red, "ann")
    answer(ann, lesson, "B")
    rewrite(lesson, which("abC"))
    press(teach, teach.get(f"{PAGE}?class={red.pk}"), "Apply the regrade")
    ann.roles.update(course_class=blue)
    rewrite(lesson, which("aBc"))

    assert regrade(teach) == "Regraded. 1 attempt changed."

    page = LessonPage(client_of(ann), lesson)
    assert page.result.startswith("1 of 1")
    assert "C The right answer" not in page.text


def test_a_deleted_class_leaves_its_regrade_to_nobody(lesson, red, blue, learner, teach):
    ann = enrol(red, "ann")
    answer(ann, lesson, "C")
    page = LessonPage(client_of(learner), lesson)
    page.save("B")
    rewrite(lesson, which("abC"))
    press(teach, teach.get(f"{PAGE}?class={red.pk}"), "Apply the regrade")
    ann.roles.update(course_class=blue)

    red.delete()

    assert page.submit("B").result.startswith("1 of 1")


def test_voiding_applies_no_other_change(course, learner, teach):
    lesson = make_lesson(course, body=f"{which('aBc')}\n\n{quiz(1)}")
    question_id = answer(learner, lesson, "B").answers.get(position=1).question_id
    rewrite(lesson, f"{which('abC')}\n\n{quiz(1)}")

    regrade(teach, void_page(question_id))

    assert results() == [(1, 1, True)]


def test_a_mark_set_by_staff_is_recorded_and_survives_a_regrade(lesson, learner, teach):
    attempt = answer(learner, lesson, "A")

    override(teach, attempt, "0.75")
    page = override(teach, attempt, "0.75")
    rewrite(lesson, which("abC"))
    regrade(teach)

    assert results() == [(0.75, 1, True)]
    assert text_of(page).count("was set to 75% by Instructor") == 1
    assert "set this mark: Fair point" in LessonPage(client_of(learner), lesson).text
    override(teach, attempt, "", "By the key after all")
    assert results() == [(0, 1, False)]


@pytest.mark.parametrize(("points", "reason"), [("2", "Why"), ("-1", "Why"), ("1", " ")])
def test_a_mark_needs_a_reason_and_must_be_within_its_points(
    lesson, learner, teach, points, reason
):
    page = override(teach, answer(learner, lesson, "A"), points, reason)

    assert soup_of(page).select("details[open] .errorlist")
    assert results() == [(0, 1, False)]


def test_a_stale_page_does_not_undo_a_colleagues_mark(lesson, red, teach, tutor):
    attempt = answer(enrol(red, "ann"), lesson, "A")
    seen = soup_of(teach.get(f"/teach/demo/attempts/{attempt.pk}/")).select_one("[name=seen]")
    override(client_of(tutor), attempt, "1")

    assert "Nothing is saved yet" in text_of(override(teach, attempt, "0.5", seen=seen["value"]))
    assert results() == [(1, 1, True)]


def test_an_accepted_answer_is_right_for_all_who_give_it_until_that_is_undone(course, red, teach):
    lesson = make_lesson(course, body="<quiz>\nBlue is a [[colour]].\n</quiz>")
    for name, text in [("ann", "Color"), ("bo", "color "), ("cy", "shade")]:
        answer(enrol(red, name), lesson, [text])
    link = soup_of(teach.get("/teach/demo/questions/tools/")).select_one(".bars a")

    assert regrade(teach, link["href"]) == "Regraded. 2 attempts changed."
    answer(enrol(red, "di"), lesson, ["COLOR"])
    rewrite(lesson, "<quiz>\nBlue is a [[shade]].\n</quiz>")
    regrade(teach)
    assert [earned for earned, _, _ in results()] == [1, 1, 1, 1]
    assert "Accepted: “color” for “Blue is a ___.”" in text_of(teach.get(PAGE))

    regrade(teach, link["href"] + "&undo")
    assert [earned for earned, _, _ in results()] == [0, 0, 1, 0]


def test_a_class_instructor_accepts_an_answer_for_their_class_alone(course, red, blue, tutor):
    lesson = make_lesson(course, body="<quiz>\nBlue is a [[colour]].\n</quiz>")
    answer(enrol(red, "ann"), lesson, ["color"])
    answer(enrol(blue, "bo"), lesson, ["color"])

    regrade(client_of(tutor), ACCEPT, question=lesson.questions.get().pk, part=0, text="color")
    answer(enrol(red, "cy"), lesson, ["color"])
    answer(enrol(blue, "di"), lesson, ["color"])

    assert [earned for earned, _, _ in results()] == [1, 0, 1, 0]


def test_an_accepted_answer_stays_right_when_its_learner_moves_class(course, red, blue, teach):
    lesson = make_lesson(course, body="<quiz>\nBlue is a [[colour]].\n</quiz>")
    ann, blank = enrol(red, "ann"), {"question": lesson.questions.get().pk, "part": 0}
    answer(ann, lesson, ["color"])
    regrade(teach, ACCEPT, text="color", **blank, **{"class": red.pk})
    ann.roles.update(course_class=blue)

    regrade(teach, ACCEPT, text="hue", **blank)

    assert results() == [(1, 1, True)]


def test_another_attempt_is_one_more_even_for_someone_over_the_limit(lesson, learner, teach):
    for _ in range(3):
        answer(learner, lesson, "A")
    rewrite(lesson, which("aBc"), "quiz: {attempts: 1}")

    for _ in range(2):
        teach.post(f"/teach/demo/learners/{learner.pk}/allowance/tools/", {"attempts": 1})

    assert "1 attempt left" in LessonPage(client_of(learner), lesson).text
    assert Attempt.objects.count() == 3


def test_answers_from_before_a_rewording_do_not_follow_a_later_key(lesson, learner, teach):
    answer(learner, lesson, "C")
    for choices in "aBc", "abC":
        rewrite(lesson, which(choices).replace("Which?", "Which one?"))
    assert lesson.questions.count() == 1

    page = text_of(teach.get(PAGE))

    assert "No attempt would change" in page
    assert "Questions that were reworded or deleted" in page


def test_undoing_one_classs_acceptance_leaves_anothers(course, red, blue, teach):
    lesson = make_lesson(course, body="<quiz>\nBlue is a [[colour]].\n</quiz>")
    blank = {"question": lesson.questions.get().pk, "part": 0, "text": "color"}
    for each in red, blue:
        answer(enrol(each, each.name), lesson, ["color"])
        regrade(teach, ACCEPT, **blank, **{"class": each.pk})

    regrade(teach, ACCEPT, undo=1, **blank, **{"class": red.pk})

    assert [earned for earned, _, _ in results()] == [0, 1]
