"""What must not reach learners just because it lies in the folder."""

import pytest

from courses.models import Lesson
from tests.authoring.files.folders import (
    INTRO,
    as_bytes,
    exported,
    lesson,
    load,
    parley,
    without,
    write,
)
from tests.factories import make_lesson, publish

pytestmark = pytest.mark.django_db

ROWS = "Which is blue?,Grass,Sky,B\n"
BANKS = {
    "utf-16.csv": f"question,a,b,answer\n{ROWS}".encode("utf-16"),
    "long.csv": ROWS * 5000,
    "utf-16.txt": "Sky? {=Blue ~Red}".encode("utf-16"),
    "Bank.XLSX": b"PK",
    "bank.gift.bak": "Sky? {=Blue ~Red}",
    "bank.gift~": "Sky? {=Blue ~Red}",
    "#bank.gift#": "Sky? {=Blue ~Red}",
    "bank.tab": ROWS.replace(",", "\t"),
    "bank.fods": "<office:document>",
    "bank": b"\xff",
    "gift.md": "# Week 1\n\nSky? {=Blue ~Red}",
    "late.md": "Prose.\n\n" * 30_000 + "Sky? {=Blue ~Red}",
    "aiken.rst": "Небо?\nA. Синее\nB. Красное\nANSWER: A\n".encode("utf-16"),
    "task.py": "### BEGIN SOLUTION\nx = 1\n### END SOLUTION\n",
    "page.htm": "<quiz>\nSky?\n- [x] Blue\n</quiz>".encode("utf-16"),
}


def served(client, path):
    return client.get(f"/courses/demo/-/files/{path}").status_code == 200


def live():
    return [x.slug for x in Lesson.objects.live().in_order()]


@pytest.mark.parametrize("name", BANKS)
def test_a_handout_that_could_be_a_bank_is_not_served_unlinked(client, name):
    path = f"a/handouts/{name}"

    report = load(
        {"a/README.md": INTRO, path: BANKS[name], "a/handouts/plan.pdf": "P"}, access="public"
    )

    assert (served(client, path), served(client, "a/handouts/plan.pdf")) == (False, True)
    assert name not in client.get("/courses/demo/a/").text
    assert report.skipped[0].startswith(path)


def test_a_handout_with_an_anchor_or_with_binary_data_is_no_bank():
    handouts = {"a/handouts/a.md": "## Plan {#plan}\n", "a/handouts/b.pdf": b"\x01{=\xff"}
    load({"a/README.md": INTRO} | handouts)
    assert lesson("a").attachments == list(handouts)


def test_it_is_served_and_listed_for_as_long_as_the_lesson_links_to_it(client, tmp_path):
    files = {"a/README.md": INTRO + "\n[Data](handouts/rain.csv)", "a/handouts/rain.csv": "1,2\n"}

    _, output = parley("import", write(tmp_path / "demo", files), "--access", "public")

    assert "a/handouts/rain.csv: a/README.md links to it, so learners can download it" in output
    assert "Skipped" not in output
    assert served(client, "a/handouts/rain.csv")
    publish(lesson("a"), INTRO)
    assert not served(client, "a/handouts/rain.csv")


@pytest.mark.parametrize("setting", ["exclude_docs", "draft_docs"])
@pytest.mark.parametrize("inherited", [False, True])
def test_what_mkdocs_keeps_off_its_site_stays_hidden(client, setting, inherited):
    lines = [f"{setting}: |", "# For us", "answers.*  # anywhere", "/later/*", "!/later/now.md"]
    patterns = "\r\n  ".join(lines)
    nav = "nav: [intro.md, answers.md, later/now.md]\n"
    files = {"mkdocs.yml": nav + patterns}
    if inherited:
        files = {"mkdocs.yml": nav + "INHERIT: base.yml", "base.yml": patterns}
    pages = ["answers", "x/answers", "later/soon", "later/now", "templates/page", "unlisted"]
    files |= {f"docs/{name}.md": f"# {name}\n\nText." for name in pages}
    files |= {"docs/intro.md": "[Key](answers.pdf)", "docs/answers.pdf": "Key"}

    load(files, access="public")

    assert live() == ["intro", "now", "unlisted"]
    assert not served(client, "docs/answers.pdf")
    assert load(exported()).changes == []


BOOK = {
    "book.toml": "",
    "src/SUMMARY.md": "- [A](a/README.md)\n",
    "src/a/README.md": INTRO,
    "src/a/handouts/key.md": "# Key\n",
    "src/answers.md": "# Answers\n",
}


def test_a_page_that_the_summary_leaves_out_is_unpublished_until_it_is_listed(client):
    load(BOOK, access="public")

    assert live() == ["a"]
    assert not served(client, "src/a/handouts/key.md")
    assert without(exported(), "course.yml") == as_bytes(BOOK)
    load(BOOK | {"src/SUMMARY.md": BOOK["src/SUMMARY.md"] + "- [B](answers.md)"})
    assert live() == ["a", "answers"]


def test_a_lesson_written_in_the_browser_stays_published_in_a_books_export():
    make_lesson(load(BOOK).course, "Extra", module=lesson("a").module)
    load(exported() | {"src/more-answers.md": "# More"}, "copy")
    assert [x.slug for x in Lesson.objects.live().filter(course__slug="copy")] == ["a", "extra"]


@pytest.mark.parametrize("comment", ["###", "//", "%", "--", "/*", ";;"])
def test_an_assignments_source_is_not_served_in_any_language(comment):
    code = f"{comment} BEGIN SOLUTION\nreturn 42\n{comment} END SOLUTION\n"
    files = {"lab/README.md": "# Lab\n\n[Code](sum.src)", "lab/sum.src": code}
    assert not load(files).course.assets.exists()


LISTED = {"SUMMARY.md": "- [A](a.md)\n", "a.md": INTRO, "answers.md": "# Answers\n\nOne.\n"}


def test_correcting_a_hidden_page_by_itself_does_not_publish_it(tmp_path):
    load(LISTED)
    write(tmp_path, {"answers.md": "# Answers\n\nTwo.\n"})

    assert parley("import", tmp_path / "answers.md", "--course", "demo")[0]

    assert (live(), lesson("answers").latest.source) == (["a"], "# Answers\n\nTwo.\n")


@pytest.mark.parametrize("hidden", [LISTED, without(LISTED, "answers.md")])
def test_a_stale_copy_asks_before_it_shows_a_page_that_was_hidden_since(hidden):
    stale = without(LISTED, "SUMMARY.md")
    load(stale)
    load(hidden)
    assert "Publish answers.md, which is hidden" in load(stale).losses
