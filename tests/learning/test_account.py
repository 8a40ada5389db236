from pytest_django.asserts import assertContains

from accounts.models import User
from courses.models import Revision
from parley.own_data.records import SECTIONS
from quizzes.models import Attempt
from tests.factories import PASSWORD, client_of, give_role, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of

CONFIRM = {"password": PASSWORD}


def test_times_show_in_the_chosen_zone(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1))).submit("Right 1")
    Attempt.objects.update(submitted_at="2027-03-01T20:00Z")

    client.post("/me/", {"name": "Zoë", "time_zone": "Asia/Kolkata"})

    assert "2 Mar 2027, 01:30 IST" in page.reload().text
    assert "valid choice" in text_of(client.post("/me/", {"time_zone": "../etc"}))


def test_download_has_the_answers_and_no_hidden_key(client, course):
    LessonPage(client, make_lesson(course, "Open", quiz(1))).submit("Wrong 1a").mark()
    body = f"{quiz(1, start=2)}\n\n<quiz>\nSay [[okapi]].\n</quiz>"
    LessonPage(client, make_lesson(course, "Limited", body, "quiz: {attempts: 2}")).submit(
        "Right 2"
    )

    response = client.get("/me/data.json")

    data = response.json()
    assert data["account"]["email"] == "learner@example.com"
    assert [row["lesson"] for row in data["completions"] + data["review"]] == ["Open", "Open"]
    answers = [attempt["answers"][0] for attempt in data["attempts"]]
    assert [(a["answer"], a.get("right")) for a in answers] == [
        (["Wrong 1a"], False),
        (["Right 2"], None),
    ]
    assert "okapi" not in response.text


def test_download_covers_every_kind_of_record_that_points_to_a_user():
    relations = [field for field in User._meta.get_fields(include_hidden=True) if field.one_to_many]
    kinds = {relation.related_model._meta.label for relation in relations}
    elsewhere = {"quizzes.Attempt", "quizzes.Card"}
    about_others = {"accounts.User", "admin.LogEntry"}
    unused = {"accounts.User_groups", "accounts.User_user_permissions"}
    derived = {"courses.Standing", "quizzes.Result"}
    listed = {section.model._meta.label for section in SECTIONS}

    assert kinds - elsewhere - about_others - unused - derived == listed


def test_deleting_an_account_erases_records_and_keeps_revisions_unnamed(author, course):
    client = client_of(author)
    LessonPage(client, make_lesson(course, body=quiz(1))).submit("Right 1").mark()
    Revision.objects.update(author=author)
    guess = {"email": author.email, "password": "a guess"}
    assert "not this account’s password" in text_of(client.post("/me/delete/", guess))

    client.post("/me/delete/", CONFIRM)

    assert not User.objects.filter(pk=author.pk).exists()
    assert not Attempt.objects.exists()
    assert Revision.objects.get().author is None


def test_class_member_waits_for_an_administrator(
    client, learner, course, instructor, administrator
):
    give_role(learner, course, "learner", course.classes.create(name="A"))
    approve = f"/me/deletions/{learner.pk}/"
    assert client_of(administrator).post(approve).status_code == 404

    assert "waiting" in text_of(client.post("/me/delete/", CONFIRM, follow=True))
    assert client_of(instructor).post(approve).status_code == 404
    assert "waiting to be deleted" in text_of(client_of(administrator).get("/"))

    client_of(administrator).post(approve)
    assert not User.objects.filter(pk=learner.pk).exists()


def test_the_password_cannot_be_guessed_at_the_deletion_page(client, learner):
    for _ in range(10):
        client.post("/me/delete/", {"password": "a guess"})

    assert "Too many wrong passwords" in text_of(client.post("/me/delete/", CONFIRM))
    assert User.objects.filter(pk=learner.pk).exists()


def test_an_account_with_no_password_is_not_deleted_from_an_old_session(learner):
    learner.set_unusable_password()
    learner.save()

    page = client_of(learner).post("/me/delete/", {"email": learner.email})

    assert "Sign in again" in text_of(page)
    assert User.objects.filter(pk=learner.pk).exists()


def test_only_administrator_cannot_leave(administrator):
    response = client_of(administrator).post("/me/delete/", CONFIRM)

    assert "only administrator" in text_of(response)


def test_download_holds_questions_as_shown_and_not_their_source(client, course):
    body = "<quiz>\nIs 1 < 2? <!-- ZEBRA -->\n- [x] Yes\n- [ ] No <!-- ZEBRA -->\n</quiz>"
    LessonPage(client, make_lesson(course, body=body, front="quiz: {attempts: 2}")).submit("No")

    [answer] = client.get("/me/data.json").json()["attempts"][0]["answers"]

    assert (answer["question"], answer["answer"]) == ("Is 1 < 2?", ["No"])


def test_form_shows_the_saved_time_zone(client):
    page = client.post("/me/", {"name": "A", "time_zone": "Asia/Kolkata"}, follow=True)

    assertContains(page, '<option value="Asia/Kolkata" selected>Asia/Kolkata</option>', html=True)
    assertContains(page, '<select name="time_zone" id="id_time_zone">')
