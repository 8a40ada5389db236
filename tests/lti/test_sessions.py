"""The frame, the cookies and the rights of a session that began with a launch."""

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from jobs.models import Job
from lti.middleware import TWIN
from lti.models import Identity, Platform
from tests.factories import PASSWORD, client_of, give_role, make_course, make_lesson
from tests.learning.forms import text_of
from tests.lti.lms import TEACHER
from tests.lti.steps import account_of, launch, path_of, pick
from tests.teaching.school import answer, enrol, soup_of
from tests.teaching.test_regrading import form_of, rewrite, which

FRAMED = {"Sec-Fetch-Dest": "iframe"}


def ancestors(response):
    policy = dict(part.split(" ", 1) for part in response["Content-Security-Policy"].split("; "))
    return policy["frame-ancestors"], response.get("X-Frame-Options")


def test_with_no_platform_nothing_is_framed_and_a_lesson_asks_nothing(client, learner, lesson):
    for address in "/lti/login/", "/lti/launch/", "/lti/register/", "/":
        assert ancestors(client.post(address, headers=FRAMED)) == ("'none'", "DENY")
    with CaptureQueriesContext(connection) as queries:
        client_of(learner).get(lesson.get_absolute_url())

    assert not [query for query in queries if "lti_" in query["sql"]]


def test_only_a_launched_session_is_framed_and_has_loose_cookies(client, lms, link, learner):
    signed_in = client.post("/accounts/login/", {"login": learner.email, "password": PASSWORD})
    assert signed_in.status_code == 302
    assert ancestors(client.get("/", headers=FRAMED)) == ("'none'", "DENY")
    client.get(lms.login_url("ada", link))
    assert not {f"{TWIN}sessionid", f"{TWIN}csrftoken"} & set(client.cookies)

    page = launch(lms, "ada", link)

    assert ancestors(page) == (lms.url, None)
    cookies = page.client.cookies
    assert cookies["sessionid"]["samesite"] == "Lax"
    for attribute in "HttpOnly", "SameSite=None", "Partitioned", "Secure":
        assert attribute in cookies[f"{TWIN}sessionid"].OutputString()


def test_a_second_launch_leaves_the_first_tab_working(lms, link):
    client = launch(lms, "ada", link).client
    before = client.cookies["csrftoken"].value, client.cookies["sessionid"].value

    launch(lms, "ada", link, client)
    assert (client.cookies["csrftoken"].value, client.cookies["sessionid"].value) == before

    launch(lms, "bob", link, client)
    assert client.session["_auth_user_id"] == str(account_of("bob").pk)


def test_another_lms_gets_neither_the_account_nor_the_frame(lms, other_lms, link):
    launch(lms, "ada", link)

    client = launch(other_lms, "ada", link).client

    assert client.session["_auth_user_id"] == str(
        Identity.objects.get(subject="ada", platform__name="Canvas").user_id
    )
    assert ancestors(client.get("/")) == (other_lms.url, None)


def test_a_session_lasts_twelve_hours_and_hands_no_class_to_the_next_person(lms, link, lesson):
    spring = pick(lms, course="spring", lesson=lesson.pk)
    launch(lms, "theo", link, roles=[TEACHER])
    client = launch(lms, "tess", link, roles=[TEACHER]).client
    autumn = account_of("theo").roles.get().course_class_id

    launch(lms, "theo", spring, client, roles=[TEACHER], course="spring")

    assert client.get(f"/teach/demo/classes/{autumn}/").status_code == 404
    assert round(client.session.get_expiry_age() / 3600) == 12


def test_a_frame_says_that_its_session_has_ended(lms, link):
    client = launch(lms, "ada", link).client
    client.post("/accounts/logout/")

    ended = client.get("/", headers=FRAMED)

    assert "You are signed out" in text_of(ended)
    assert ancestors(ended) == (lms.url, None)


def test_removing_the_platform_ends_its_sessions(lms, link):
    client = launch(lms, "ada", link).client
    Platform.objects.all().delete()

    assert ancestors(client.get("/")) == ("'none'", "DENY")
    assert "_auth_user_id" not in client.session


def test_a_launch_has_only_its_class_even_in_an_administrators_account(
    lms, link, course, administrator
):
    other_class = course.classes.create(name="Other")
    private = make_course("private", access="invited")
    make_lesson(private, "Secret")
    for kind in "author", "instructor":
        give_role(administrator, course, kind)
        give_role(administrator, private, kind)
    give_role(administrator, course, "instructor", other_class)
    client = launch(lms, "tess", link, roles=[TEACHER]).client
    client.post("/lti/connect/", {"email": administrator.email, "password": PASSWORD})
    assert account_of("tess") == administrator
    own = course.classes.get(name="Autumn")

    client = launch(lms, "tess", link, roles=[TEACHER]).client

    assert client.get(f"/teach/demo/classes/{own.pk}/").status_code == 200
    shut = [
        *("/admin/", "/author/", "/author/demo/", "/courses/private/secret/", "/teach/private/"),
        *(f"/teach/demo/classes/{other_class.pk}/", "/teach/demo/people/", "/teach/~join/x/"),
        *("/me/", "/me/data.json", "/accounts/email/", "/accounts/password/change/"),
    ]
    assert [path for path in shut if client.get(path).status_code not in (403, 404)] == []
    assert client.post("/lti/courses/demo/offers/").status_code == 403
    client.post("/accounts/language/", {"language": "en"})
    assert User.objects.get(pk=administrator.pk).is_superuser
    assert client_of(administrator).get("/author/demo/").status_code == 200


def test_a_launch_shows_only_the_jobs_that_it_started(lms, link, course, settings, monkeypatch):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    monkeypatch.setattr("teaching.views.regrades.FEW_ANSWERS", 0)
    exam = make_lesson(course, "Exam", which("aBc"))
    answer(enrol(course.classes.get(), "ada"), exam, "C")
    rewrite(exam, which("abC"))
    earlier = Job.objects.create(user=account_of("tess"), title="Importing a private course")
    client = launch(lms, "tess", link, roles=[TEACHER]).client
    meanwhile = Job.objects.create(user=account_of("tess"), title="Deleting a private course")
    regrade = "/teach/demo/questions/exam/regrade/"
    own = client.post(regrade, form_of(client.get(regrade))).url
    launch(lms, "tess", link, client, roles=[TEACHER])

    assert client.get(earlier.get_absolute_url()).status_code == 403
    assert client.get(meanwhile.get_absolute_url()).status_code == 403
    assert "Waiting for its turn" in text_of(client.get(own))


def test_the_account_page_offers_nothing_that_a_launch_has_closed(lms, link):
    client = launch(lms, "ada", link).client

    page = client.get("/me/")

    assert "You sign in through Moodle" in text_of(page)
    addresses = [each["href"] for each in soup_of(page).select("main a")]
    assert {client.get(address).status_code for address in addresses} == {200}


def test_a_teacher_of_two_classes_has_those_that_they_have_launched(lms, link, lesson, course):
    spring = pick(lms, course="spring", lesson=lesson.pk)
    pages = [f"/teach/demo/classes/{each.pk}/" for each in course.classes.all()]

    client = launch(lms, "tess", link, roles=[TEACHER]).client
    assert [client.get(page).status_code for page in pages] == [200, 404]

    launch(lms, "tess", spring, client, roles=[TEACHER], course="spring")
    assert [client.get(page).status_code for page in pages] == [200, 200]


def test_a_browser_with_no_cookies_in_a_frame_is_offered_a_tab(lms, link):
    probe = Client().get(lms.login_url("ada", link), headers=FRAMED)

    page = Client().get(probe["Location"], headers=FRAMED)

    assert "Open in a new tab" in text_of(page)
    assert ancestors(page) == (lms.url, None)


def test_an_account_that_is_turned_off_stays_out(lms, link):
    assert path_of(launch(lms, "ada", link)) == "/courses/demo/tools/"
    User.objects.update(is_active=False)

    assert "turned off" in text_of(launch(lms, "ada", link))
