"""A real Chromium, in which an error on the console fails the test."""

import asyncio

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.harness.chromium import chromium_on_path

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
PATIENCE = 15_000  # milliseconds


def assert_accessible(page):
    """Fail if axe finds a breach of WCAG 2.2 AA on the page as it stands."""
    if not page.evaluate("'axe' in window"):  # loading it takes as long as running it
        page.evaluate(Axe().axe_script)
    options = {"runOnly": WCAG, "resultTypes": ["violations"]}
    violations = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    found = [(rule["id"], node["html"][:200]) for rule in violations for node in rule["nodes"]]
    assert not found, f"{page.url}: {found}"


def assert_no_sideways_scroll(page):
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert page.evaluate(overflow) <= 0, f"{page.url} scrolls sideways"


@pytest.fixture(scope="session")
def _chromium():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_on_path())
        expect.set_options(timeout=PATIENCE)
        # Playwright leaves its loop marked as running, which breaks asyncio.run in other tests.
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield chromium, loop
        asyncio._set_running_loop(loop)
        chromium.close()


@pytest.fixture
def browser(_chromium, monkeypatch):
    chromium, loop = _chromium
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    asyncio._set_running_loop(loop)
    yield chromium
    for context in chromium.contexts:
        context.close()
    connections.close_all()  # Django opens a second connection while a loop runs
    asyncio._set_running_loop(None)


@pytest.fixture
def console_errors():
    """Script errors and CSP reports so far. A test that expects one checks and clears it."""
    return []


@pytest.fixture
def new_page(browser, console_errors):
    """Open a page with cookies of its own. Options go to Playwright's `new_context`."""

    def note(message):
        # Chromium logs each 4xx, 5xx and refused connection, which many tests provoke.
        failed_request = message.text.startswith(("Failed to load resource", "Response Status"))
        provoked = failed_request and "/static/" not in message.location["url"]
        if message.type == "error" and not provoked and not message.text.startswith("htmx:"):
            console_errors.append(f"{message.text} ({message.location['url']})")

    def open_page(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(PATIENCE)
        context.on("console", note)
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        return context.new_page()

    yield open_page
    assert not console_errors


@pytest.fixture
def page(request, new_page):
    """A page. When the test has a server, `page.goto("/courses/")` goes there."""
    servers = [name for name in ("live_server", "site") if name in request.fixturenames]
    return new_page(base_url=request.getfixturevalue(servers[0]).url if servers else None)


@pytest.fixture
def sign_in(live_server):
    """`sign_in(page, user)` gives the page that user's session, without the form."""
    from django.test import Client

    def give_session(page, user):
        client = Client()
        client.force_login(user)
        cookie = {"name": "sessionid", "value": client.session.session_key, "url": live_server.url}
        page.context.add_cookies([cookie])

    return give_session
