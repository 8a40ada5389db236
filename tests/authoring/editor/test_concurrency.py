"""Requests that arrive together, each on its own connection. CI runs them on PostgreSQL too."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from authoring.models import WorkingCopy
from courses.models import Course, Lesson
from tests.authoring.editor.tab import Page, Tab, url_of
from tests.factories import give_role, make_lesson, make_user

pytestmark = pytest.mark.django_db(transaction=True)
SETTINGS = "/author/demo/settings/"


@pytest.fixture
def authors(course):
    return [give_role(make_user(f"author{n}"), course, "author") for n in range(4)]


def together(requests):
    start = Barrier(len(requests))

    def run(request):
        with closing(connection):
            start.wait()
            return request()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(run, requests))


@pytest.mark.parametrize("action", ["save", "publish"])
def test_one_save_wins_and_every_text_is_kept(authors, lesson, action):
    tabs = {f"Text {n}": Tab(user, lesson) for n, user in enumerate(authors)}

    answers = together([partial(tab.press, action, text) for text, tab in tabs.items()])

    assert sum("Your save was stopped" in said for said in answers) == 3
    kept = WorkingCopy.objects.values_list("source", flat=True)
    assert {Lesson.objects.get().latest.source, *kept} == set(tabs)


def test_one_of_an_authors_tabs_gets_the_working_copy_and_the_others_are_told(author, lesson):
    tabs = {f"Text {n}": Tab(author, lesson) for n in range(4)}

    together([partial(tab.press, "autosave", text) for text, tab in tabs.items()])

    untold = [text for text, tab in tabs.items() if "another tab" not in tab.words]
    assert untold == [WorkingCopy.objects.get().source]


def test_changes_to_different_settings_are_all_kept(authors):
    changes = {"title": "New", "description": "About", "pass_mark": 55, "access": "invited"}
    pages = dict(zip(changes, (Page(user, SETTINGS) for user in authors), strict=True))

    together([partial(page.send, **{name: changes[name]}) for name, page in pages.items()])

    assert Course.objects.values(*changes).get() == changes


def test_of_changes_to_one_setting_only_the_saved_one_is_called_saved(authors):
    pages = {f"Title {n}": Page(user, SETTINGS) for n, user in enumerate(authors)}

    together([partial(page.send, title=title) for title, page in pages.items()])

    saved = [title for title, page in pages.items() if "settings are saved" in page.words]
    assert saved == [Course.objects.get().title]


def test_changes_to_different_details_are_all_kept(authors, course, lesson):
    later = course.modules.create(title="Later", position=1)
    changes = [{"title": "Calls"}, {"slug": "calling"}, {"module": later.pk}, {"state": "archive"}]
    pages = [Page(user, url_of("details", lesson)) for user in authors]

    together([partial(page.send, **change) for page, change in zip(pages, changes, strict=True)])

    stored = Lesson.objects.values_list("title", "slug", "module", "archived").get()
    assert stored == ("Calls", "calling", later.pk, True)


def test_one_lesson_gets_an_address_that_several_want(authors, course):
    pages = [Page(user, url_of("details", make_lesson(course, user.name))) for user in authors]

    answers = together([partial(page.send, slug="wanted") for page in pages])

    assert sum("has this address" in said for said in answers) == 3
