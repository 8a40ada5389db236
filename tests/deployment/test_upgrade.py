"""A site and a backup made by the released code open whole, on SQLite and on PostgreSQL."""

import csv
import io
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.factories import PASSWORD
from tests.harness.postgres import Postgres
from tests.harness.site import ROOT, Site
from tests.harness.visitor import Visitor, choices
from tests.teaching.school import figures, soup_of, table, words

RELEASE = "8e257e7"
REPORT = "/teach/demo/"
QUIZZES = ["thirds", "blanks", "keyed", "exam"]
NEW_COLUMNS = ["points", "out_of"]


def empty_site(stack, data, database, **options):
    if database == "postgres":
        options["DATABASE_URL"] = stack.enter_context(Postgres()).url
    return Site(data, **options)


@contextmanager
def signed_in(site, handle):
    with Visitor(site.url) as visitor:
        visitor.sign_in(f"{handle}@example.com", PASSWORD)
        yield visitor


def read_csv(response):
    rows = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
    return [{key: row[key] for key in row if key not in NEW_COLUMNS} for row in rows]


def without_grades(page):
    """The released code had none."""
    new = "table.marks"
    if "So far" in map(words, page.select("table.grid th")):
        new += ", table.grid tbody td:is(:nth-of-type(3), :nth-of-type(4))"
    for element in page.select(new):
        element.decompose()
    return page


def read_reports(site):
    """Every figure that the teacher's pages and files show."""
    with signed_in(site, "teacher") as teacher:

        def page(address):
            return without_grades(soup_of(teacher.get(address).raise_for_status()))

        seen = {
            name: read_csv(teacher.get(f"{REPORT}{name}.csv")) for name in ("progress", "answers")
        }
        # The released code left out the answers to an unpublished quiz.
        seen["answers"] = [row for row in seen["answers"] if row["lesson"] != "gone"]
        for name in "", "grid/", "questions/", "readiness/":
            shown = page(REPORT + name)
            seen[name] = figures(shown), table(shown, "main")
        for quiz in QUIZZES:
            shown = page(f"{REPORT}questions/{quiz}/")
            # Typed answers are now counted for each blank, and were for the whole question.
            counts = "dl.figures" if quiz == "blanks" else "dl.figures, .item .bar"
            seen[quiz] = [*map(words, shown.select(counts))]
        for link in page(REPORT).select("#results tbody th a"):
            if "simulated" not in link.text:
                shown = page(link["href"])
                seen[link.text] = table(shown, "main"), [*map(words, shown.select(".timeline li"))]
                for attempt in shown.select("a.attempt"):
                    marks = page(attempt["href"]).select(".measure > p")
                    # A regrade's record now also says what it did.
                    seen[attempt["href"]] = [words(p).split(" Void afterwards")[0] for p in marks]
    return seen


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    code = folder / "code"
    code.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
    with ExitStack() as stack:
        command = (sys.executable, code / "manage.py")
        site = empty_site(stack, folder / "data", request.param, command=command)
        site.env["PYTHONPATH"] = str(code)
        with site:
            script = Path(__file__).with_name("released_site.py")
            env = site.env | {"DJANGO_SETTINGS_MODULE": "parley.settings"}
            subprocess.run([sys.executable, script], env=env, cwd=code, check=True)
            reports = read_reports(site)
        site.run("backup", folder / "backup.zip")
        yield SimpleNamespace(
            site=site, database=request.param, reports=reports, backup=folder / "backup.zip"
        )


def assert_whole(site, released):
    progress = {row["name"]: row for row in released.reports["progress"]}
    # The void question and the regrade took effect, so the comparison has something to compare.
    assert (progress["Ann"]["thirds_first"], progress["Ann"]["thirds_best"]) == ("50", "100")
    assert (progress["Ann"]["keyed_best"], progress["Bo"]["keyed_best"]) == ("0", "100")
    assert (progress["Ann"]["blanks_best"], progress["Alone"]["blanks_best"]) == ("100", "50")

    with site:
        assert read_reports(site) == released.reports
        with signed_in(site, "bo") as bo:
            assert "was due Wed 1 Jul 2020, 23:59 CEST" in bo.get("/courses/demo/").text
            exam = bo.get("/courses/demo/exam/")
            assert soup_of(exam).select("[role=timer]")
            picked = soup_of(exam).select(".choice label:has(:checked)")
            assert [words(label) for label in picked] == ["Right 1"]
            assert "2 of 2" in bo.press(exam, "Submit", **choices(exam.text, "Right 2")).text
    rows = csv.DictReader(io.StringIO(site.run("report", "demo").stdout.removeprefix("\ufeff")))
    assert {row["name"]: row["exam_best"] for row in rows}["Bo"] == "100"
    kept = "print(Result.objects.get(lesson__slug='gone', learner__name='Alone').best)"
    assert site.run("shell", "-v", 0, "-c", kept).stdout == "1/2\n"


def test_the_data_opens_whole(released):
    database = {key: value for key, value in released.site.env.items() if key == "DATABASE_URL"}

    assert_whole(Site(released.site.data, **database), released)


@pytest.mark.parametrize("started", [False, True])
def test_a_backup_opens_whole_on_the_other_database(released, tmp_path, started):
    other = "sqlite" if released.database == "postgres" else "postgres"
    with ExitStack() as stack:
        site = empty_site(stack, tmp_path / "data", other)
        if started:
            with site:
                pass

        site.run("restore", released.backup)

        assert_whole(site, released)
