import errno
import gzip
import logging
from ipaddress import ip_network

import pytest
from django.core.management import call_command, get_commands
from django.db import OperationalError, connection
from django.test import Client
from pytest_django.asserts import assertContains

from accounts.models import User
from parley.cli import USAGE
from parley.logs import LineFormatter
from tests.factories import PASSWORD, client_of

pytestmark = pytest.mark.django_db
FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "address", "secure"),
    [
        ([], "127.0.0.1", "203.0.113.9", "127.0.0.1", False),
        (["10.0.0.0/8"], "198.51.100.7", "203.0.113.9", "198.51.100.7", False),
        (["10.0.0.0/8"], "10.0.0.2", "203.0.113.9", "203.0.113.9", True),
        (["10.0.0.0/8"], "::ffff:10.0.0.2", "192.0.2.1, 203.0.113.9", "203.0.113.9", True),
        (["10.0.0.0/8"], "10.0.0.2", "unknown", "10.0.0.2", True),
    ],
)
def test_only_a_trusted_proxy_says_who_the_client_is(
    client, settings, proxies, peer, forwarded, address, secure
):
    settings.TRUSTED_PROXIES = [ip_network(proxy) for proxy in proxies]
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = client.get("/accounts/login/", REMOTE_ADDR=peer, headers=headers).wsgi_request
    assert (request.META["REMOTE_ADDR"], request.is_secure()) == (address, secure)


def test_pages_are_compressed_and_allow_no_inline_code(client):
    response = client.get("/accounts/login/", headers={"Accept-Encoding": "gzip"})
    assert response["Content-Encoding"] == "gzip"
    assert int(response["Content-Length"]) == len(response.content)
    assert b"<h1>Sign in</h1>" in gzip.decompress(response.content)
    assert "script-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]


def test_nul_never_reaches_the_database(client, administrator):
    assert client.get("/courses/a%00b/").status_code == 404
    assert client_of(administrator).get("/admin/accounts/user/?q=%00").status_code == 200
    assert (
        Client(HTTP_COOKIE=r'sessionid="abcdefgh\000"').get("/accounts/login/").status_code == 200
    )
    form = {"name": "A\0B", "email": "nul@example.com", "password1": PASSWORD}
    client.post("/accounts/signup/", form)
    assert User.objects.get(email="nul@example.com").name == "A\ufffdB"


@pytest.mark.parametrize(
    ("body", "extra", "limit"),
    [
        ("a=" + "x" * 8 * 2**20, {}, "8.0\xa0MB of text"),
        ("a=1&" * 10_001, {}, "10,000 fields"),
        ("a=1", {"CONTENT_LENGTH": str(2**30)}, "110.0\xa0MB"),
    ],
    ids=["text", "fields", "upload"],
)
def test_a_request_past_a_limit_is_told_the_limit(client, author, body, extra, limit):
    client.force_login(author)
    response = client.post("/accounts/login/", body, content_type=FORM, **extra)
    assertContains(response, f"The limit is {limit}", status_code=413)


def test_only_staff_may_send_a_long_form(client, learner, author):
    def status():
        return client.post("/search/", "q=" + "%5B" * 400_000, content_type=FORM).status_code

    assert status() == 413
    client.force_login(learner)
    assert status() == 413
    client.force_login(author)
    assert status() == 405


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OperationalError("connection is lost"), 503, "cannot use its database"),
        (OperationalError("database or disk is full"), 503, "disk is full"),
        (OSError(errno.ENOSPC, "No space left on device"), 503, "disk is full"),
        (ZeroDivisionError(), 500, "Something went wrong"),
    ],
)
def test_a_failure_gets_an_honest_page_that_needs_no_database(learner, error, status, words):
    def fail(*_):
        raise error

    client = client_of(learner)
    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        assertContains(client.get("/accounts/password/change/"), words, status_code=status)
    assert client.get("/accounts/password/change/").status_code == 200


def test_refusals_are_parleys_own_pages(client, learner):
    assertContains(client.get("/nowhere/"), "Page not found · Parley", status_code=404)
    refused = client_of(learner).get("/admin/login/")
    assertContains(refused, "Not allowed · Parley", status_code=403)
    forged = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assertContains(forged, "This form has expired", status_code=403)


def test_health_names_what_is_down_whatever_the_host_and_scheme(client, settings, tmp_path):
    def fail(*_):
        raise OperationalError

    settings.ALLOWED_HOSTS, settings.SECURE_SSL_REDIRECT = ["learn.example.org"], True
    settings.SANDBOX_URL, settings.SANDBOX_SOCKET = "", tmp_path / "none"
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (200, {"database": "ok", "sandbox": "down"})
    with connection.execute_wrapper(fail):
        response = client.get("/healthz")
    assert (response.status_code, response.json()["database"]) == (503, "down")


def test_an_event_is_logged_on_one_line_without_the_secret_in_its_path():
    error = ValueError("two\nlines")
    paths = "/accounts/password/reset/key/1-cx9k2a-0f3b9e77aa/ /courses/mcp/extension-negotiation/"
    record = logging.makeLogRecord(
        {"name": "", "msg": paths, "exc_info": (ValueError, error, None)}
    )
    line = LineFormatter().format(record)
    assert line.endswith("/key/…/ /courses/mcp/extension-negotiation/ | ValueError: two | lines")


def test_help_lists_exactly_parleys_own_commands():
    listed = {line.split()[0] for line in USAGE.splitlines() if line.startswith("  ")}
    ours = {
        name
        for name, app in get_commands().items()
        if not app.startswith(("django", "allauth", "csp"))
    }
    assert listed == ours - {"runserver"}


def test_every_model_change_has_its_migration():
    call_command("makemigrations", check=True, dry_run=True)
