import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.conf import settings

from tests.factories import PASSWORD
from tests.harness.site import ROOT, Site, is_listening, wait_until
from tests.harness.visitor import Visitor

pytestmark = pytest.mark.slow

WELL = {"database": "ok", "sandbox": "ok"}
DOWNLOADS = "performance.getEntries().map((entry) => entry.encodedBodySize).filter(Boolean)"
# In a condition, or a value that holds a variable, a browser keeps spaces that mean nothing.
RULES = """(text) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return [...sheet.cssRules].map((rule) => rule.cssText.replace(/(?<=[,:/])\\s+| (?=[/])/g, ""));
}"""


def have_ended(pids):
    listing = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True
    )
    return all(state.startswith(b"Z") for state in listing.stdout.split())


@pytest.fixture(scope="module")
def running(prepared_site, tmp_path_factory):
    # A folder this deep is too long a path for the sandbox's socket.
    with prepared_site.copy(tmp_path_factory.mktemp("serve") / ("deep" * 25)) as site:
        yield site


def test_it_is_ready_when_it_says_so_and_its_link_makes_the_administrator(running):
    visitor = Visitor(running.url)
    assert visitor.get("/healthz").json() == WELL
    assert visitor.get("/courses/mcp/").status_code == 200
    link = re.search(r"http://\S+/setup/\S+", running.output)[0]
    visitor.press(link, "Make the administrator", email="head@example.com", password1=PASSWORD)
    assert visitor.get("/admin/").url.path == "/admin/"


def test_static_files_are_hashed_compressed_and_cached(running):
    visitor = Visitor(running.url)
    stylesheet = re.search(r"/static/parley\.[0-9a-f]{12}\.css", visitor.get("/").text)[0]
    headers = visitor.get(stylesheet).headers
    assert headers["Content-Encoding"] == "gzip"
    assert "immutable" in headers["Cache-Control"]


def test_a_first_visit_to_a_lesson_is_light_in_every_language(running, new_page):
    visitor = Visitor(running.url)
    visitor.sign_up("new@example.com", PASSWORD)
    session = {"name": "sessionid", "value": visitor.cookies["sessionid"], "url": running.url}
    for language, _ in settings.LANGUAGES:
        page = new_page(locale=language)
        page.context.add_cookies([session])
        page.goto(f"{running.url}/courses/mcp/extension-negotiation/")
        sizes = page.evaluate(DOWNLOADS)
        assert page.locator(f"html[lang={language}] #p-sign-out").count() == 1
        assert 1 < len(sizes) <= 8
        assert sum(sizes) < 60_000, language


def test_minified_stylesheets_hold_the_same_rules(running, page):
    for source in (ROOT / "static").glob("*.css"):
        served = (running.data / "static" / source.name).read_text(encoding="utf-8")
        written = source.read_text(encoding="utf-8")
        assert len(served) < len(written)
        assert page.evaluate(RULES, served) == page.evaluate(RULES, written)


def test_a_port_in_use_gets_one_line(running):
    done = running.run("serve", "--port", running.port, check=False)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert f"port {running.port}: Address already in use" in line


def test_killed_workers_and_sandbox_are_replaced(running):
    for _ in range(2):
        workers = wait_until(lambda: running.children("worker"))
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: have_ended(workers) and len(running.children("worker")) == 2)  # noqa: B023
        wait_until(lambda: is_listening(running.port))
    os.kill(*running.children("sandbox"), signal.SIGKILL)
    wait_until(lambda: "The sandbox ended" in running.output)
    wait_until(lambda: Visitor(running.url).get("/healthz").json() == WELL)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_server(site, how):
    children = site.children("worker") + site.children("jobs") + site.children("sandbox")
    assert len(children) == 4
    site.process.send_signal(how)
    wait_until(lambda: have_ended([site.process.pid, *children]))
    assert "Traceback" not in site.output


def test_runserver_brings_the_sandbox_jobs_and_static_files(new_site):
    site = new_site()
    site.start("runserver", site.port, "--noreload")
    visitor = Visitor(site.url)
    assert visitor.get("/healthz").json() == WELL
    assert "/static/parley.css" in visitor.get("/").text
    assert visitor.get("/static/parley.css").status_code == 200
    site.run("shell", "-c", "from tests.parley.tasks import fail; fail.enqueue()")
    wait_until(lambda: "No luck" in site.output)


def test_a_command_works_on_an_empty_data_folder(tmp_path):
    (tmp_path / "content/mcp").mkdir(parents=True)
    (tmp_path / "content/mcp/one.md").write_text("# One\n\nText.\n")
    site = Site(tmp_path / "data", PARLEY_CONTENT=str(tmp_path / "content"))
    made = site.run("adduser", "a@example.com", "--author", "mcp", input=PASSWORD)
    assert "Made the account" in made.stdout
    assert not list(site.data.glob("before-upgrade-*"))
    assert (site.data / "parley.sqlite3").stat().st_mode & 0o77 == 0


def test_reading_a_course_leaves_no_data_folder_in_it(tmp_path):
    (tmp_path / "one.md").write_text("# One\n\nText.\n")
    Site(tmp_path / "unused", PARLEY_DATA="").run("lint", ".")
    assert not (tmp_path / "data").exists()


def test_a_database_from_a_newer_version_is_refused(new_site):
    site = new_site()
    with closing(sqlite3.connect(site.data / "parley.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (9999, 'lti', '9999_more', '')")

    assert "belongs to a newer Parley" in site.run("rebuild", check=False).stderr


def test_an_upgrade_copies_the_database_first(new_site):
    site = new_site()
    site.run("migrate", "lti", "zero")

    site.run("backup", site.data / "backup.zip")

    [copy] = site.data.glob("before-upgrade-*.sqlite3")
    for path, tables in [(copy, 1), (site.data / "parley.sqlite3", 2)]:
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT count(*) FROM sqlite_master WHERE name IN ('lti_key', 'courses_course')"
            assert database.execute(query).fetchone() == (tables,)
