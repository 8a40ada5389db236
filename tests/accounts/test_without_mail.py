import re
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from django.contrib.auth import HASH_SESSION_KEY
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper
from django.test import Client
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from accounts.links import absolute_url, is_local_only
from accounts.models import User
from accounts.setup import setup_path
from parley import settings as parley_settings
from tests.factories import PASSWORD, client_of, make_user

pytestmark = pytest.mark.django_db


def sign_in(email, password):
    client = Client()
    response = client.post("/accounts/login/", {"login": email, "password": password})
    return response, "_auth_user_id" in client.session


def test_a_forgotten_password_is_reset_by_a_link_from_the_administrator():
    administrator, learner = Client(), Client()
    administrator.post(setup_path(), {"email": "Head@Example.com", "password1": PASSWORD})
    new = {"email": "pupil@example.com", "password1": PASSWORD, "password2": PASSWORD}
    assert administrator.post(reverse("admin:accounts_user_add"), new).status_code == 302
    assert sign_in("Pupil@example.com", PASSWORD)[1]

    advice = learner.post("/accounts/password/reset/", {"email": "pupil@example.com"})
    assertContains(advice, "Ask your instructor or the site’s administrator")
    pupil = User.objects.get(email="pupil@example.com")
    action = {"action": "make_reset_links", "_selected_action": pupil.pk}
    sheet = administrator.post(reverse("admin:accounts_user_changelist"), action)
    link = re.search(r'value="(http[^"]+)"', sheet.text)[1]
    form = learner.get(link).url
    learner.post(form, {"password1": "a brand new one", "password2": "a brand new one"})

    assert sign_in("pupil@example.com", "a brand new one")[1]
    assert not sign_in("pupil@example.com", PASSWORD)[1]
    assertContains(Client().get(link, follow=True), "This link no longer works")


@pytest.mark.parametrize(
    "path", ["password/reset/", "password/reset/done/", "email/", "confirm-email/"]
)
def test_no_page_claims_to_send_mail(learner, path):
    page = client_of(learner).get(f"/accounts/{path}")
    assertContains(page, "has no mail server")
    assertNotContains(page, "sent")


def test_the_first_administrator_link_works_once(client):
    link = setup_path()
    assert client.get(link[:-2] + "x/").status_code == 404
    assertContains(client.post(link, {"email": "a@example.com", "password1": "short"}), "too short")

    client.post(link, {"email": "a@example.com", "password1": PASSWORD})
    second = Client().post(link, {"email": "b@example.com", "password1": PASSWORD})

    assert second.status_code == 404
    assert setup_path() is None
    assert list(User.objects.values_list("email", "is_superuser")) == [("a@example.com", True)]


def test_whoever_took_the_administrators_address_first_is_signed_out(client):
    squatter = client_of(make_user("head"))
    client.post(setup_path(), {"email": "head@example.com", "password1": "the real owner"})
    assert client.get("/admin/").status_code == 200
    assert squatter.get("/admin/").status_code == 302


def test_signing_up_keeps_the_name_and_returns_to_the_page(client):
    form = {"name": "Zoë", "email": "Zoe@Example.com", "password1": PASSWORD, "next": "/search/"}
    assert client.post("/accounts/signup/", form).url == "/search/"
    assert list(User.objects.values_list("email", "name")) == [("zoe@example.com", "Zoë")]
    assertContains(Client().post("/accounts/signup/", form), "already has this email address")


def test_a_simulated_learner_cannot_sign_in_even_with_a_password():
    make_user("demo", simulated=True)
    assert not sign_in("demo@example.com", PASSWORD)[1]


def test_a_class_on_one_address_gets_in_and_only_the_guessed_account_waits(learner):
    for _ in range(20):
        guess, _ = sign_in(learner.email, "a guess")
    assertContains(guess, "Wait 5 minutes")
    assert not sign_in(learner.email, PASSWORD)[1]

    for n in range(30):
        email = f"pupil{n}@example.com"
        signed_up = Client().post("/accounts/signup/", {"email": email, "password1": PASSWORD})
        assert signed_up.status_code == 302
        if n < 5:
            assertContains(sign_in(email, "a slip")[0], "password is wrong")
        assert sign_in(email, PASSWORD)[1]


def test_one_address_past_its_limit_waits_and_others_do_not(client, monkeypatch):
    monkeypatch.setattr("accounts.rate_limits.POSTS_A_MINUTE", 2)
    statuses = [client.post("/accounts/login/").status_code for _ in range(2)]
    assertContains(client.post("/accounts/login/"), "Wait a minute", status_code=429)
    statuses.append(client.post("/accounts/login/", REMOTE_ADDR="192.0.2.7").status_code)
    assert statuses == [200, 200, 200]


@pytest.mark.django_db(transaction=True)
def test_a_class_that_signs_up_in_one_instant_gets_one_account_each(settings):
    settings.CACHES = parley_settings.CACHES
    call_command("createcachetable")

    def sign_up(number):
        form = {"email": f"pupil{number // 2}@example.com", "password1": PASSWORD}  # double clicks
        status = Client().post("/accounts/signup/", form).status_code
        connection.close()
        return status

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(sign_up, range(30))) <= {200, 302}
    assert User.objects.count() == 15


def test_a_full_disk_is_not_called_too_many_wrong_passwords(settings, learner):
    def full(cursor, sql, *arguments, execute=CursorWrapper._execute):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(cursor, sql, *arguments)

    settings.CACHES = parley_settings.CACHES
    call_command("createcachetable")
    form = {"login": learner.email, "password": PASSWORD}
    with patch.object(CursorWrapper, "_execute", full):
        page = Client(raise_request_exception=False).post("/accounts/login/", form)
    assertContains(page, "disk is full", status_code=503)
    assert sign_in(learner.email, PASSWORD)[1]


def test_the_addresses_of_one_ipv6_network_share_a_limit(client, monkeypatch):
    monkeypatch.setattr("accounts.rate_limits.POSTS_A_MINUTE", 1)
    senders = [
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8:1::1",
        "::ffff:192.0.2.1",
        "::ffff:192.0.2.2",
    ]
    statuses = [client.post("/accounts/login/", REMOTE_ADDR=ip).status_code for ip in senders]
    assert statuses == [200, 429, 200, 200, 200]


def test_an_account_with_no_password_sets_one_only_just_after_signing_in(learner, monkeypatch):
    form = {"password1": "a brand new one", "password2": "a brand new one"}
    client = Client()
    client.post("/accounts/login/", {"login": learner.email, "password": PASSWORD})
    learner.set_unusable_password()
    learner.save()
    session = client.session
    session[HASH_SESSION_KEY] = learner.get_session_auth_hash()
    session.save()

    with monkeypatch.context() as later:
        later.setattr("accounts.reauthentication.RECENT_SECONDS", 0)
        assertContains(client.post("/accounts/password/set/", form), "again")
    assert not sign_in(learner.email, "a brand new one")[1]
    client.post("/accounts/password/set/", form)
    assert sign_in(learner.email, "a brand new one")[1]


def test_the_admin_has_no_sign_in_form_that_escapes_the_limits(client, learner):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")
    assert client_of(learner).get("/admin/", follow=True).status_code == 403


def test_an_address_changed_by_the_administrator_no_longer_signs_in(administrator):
    Client().post("/accounts/signup/", {"email": "old@example.com", "password1": PASSWORD})
    page = reverse("admin:accounts_user_change", args=[User.objects.latest("pk").pk])
    client_of(administrator).post(page, {"email": "New@example.com", "is_active": "on"})
    assert sign_in("new@example.com", PASSWORD)[1]
    assert not sign_in("old@example.com", PASSWORD)[1]


@pytest.mark.parametrize(
    ("listening", "host", "public", "expected", "local"),
    [
        ("127.0.0.1", "localhost:8000", "", "http://localhost:8000/x", True),
        ("0.0.0.0", "localhost:8000", "", "http://192.168.1.20:8000/x", False),
        ("0.0.0.0", "teacher.local:8000", "", "http://teacher.local:8000/x", False),
        ("127.0.0.1", "localhost:8000", "https://a.example", "https://a.example/x", False),
    ],
)
def test_links_carry_an_address_that_others_can_reach(
    rf, settings, monkeypatch, listening, host, public, expected, local
):
    monkeypatch.setattr("accounts.links.network_address", lambda: "192.168.1.20")
    settings.PARLEY_URL = public
    request = rf.get("/", SERVER_NAME=listening, SERVER_PORT="8000", HTTP_HOST=host)
    assert (absolute_url(request, "/x"), is_local_only(request)) == (expected, local)
