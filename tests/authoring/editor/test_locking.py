"""Learners wait while the write lock is held, so nothing slow is done under it."""

import pytest
from django.db import connection

from authoring import publishing
from authoring.deleting import delete_content
from authoring.editing import drafts
from quizzes import questions
from tests.authoring.editor.tab import Tab, url_of
from tests.authoring.files.folders import COURSE, TOOLS, lesson, load
from tests.factories import client_of, give_role, make_user

LINKING = COURSE | {"last.md": "# Last\n\n[Tools](1-basics/2-tools.md)\n"}


def test_nothing_is_rendered_or_matched_in_a_transaction(transactional_db, monkeypatch):
    def watch(module, name):
        def watched(*arguments):
            calls.add((name, connection.in_atomic_block))
            return real(*arguments)

        real = getattr(module, name)
        monkeypatch.setattr(module, name, watched)

    calls = set()
    watch(publishing, "parse_lesson")
    watch(questions, "_match")
    author = give_role(make_user("ann"), load(LINKING).course, "author")
    client, first = client_of(author), lesson("tools").latest_id

    Tab(author, lesson("tools")).press("publish", "---\ndraft: false\n---\n" + TOOLS)
    client.post(url_of("revision", lesson("tools"), first))
    renamed = {"title": "Calls", "slug": "calls", "module": lesson("tools").module_id}
    for fields in {"state": "unpublish"}, {"state": "publish"}, renamed:
        client.post(url_of("details", lesson("tools")), fields)

    assert calls == {("parse_lesson", False), ("_match", False)}
    assert lesson("calls").published.title == "Calls"
    assert "/courses/demo/calls/" in lesson("last").published.parts[0]


@pytest.mark.django_db
def test_an_autosave_that_waited_while_its_course_was_deleted_gets_a_404(monkeypatch):
    course, lock = load(COURSE).course, drafts.lock_course
    url = url_of("edit", lesson("tools"))

    def lock_too_late(course):
        delete_content(type(course).objects.get(pk=course.pk))
        lock(course)

    monkeypatch.setattr(drafts, "lock_course", lock_too_late)
    client = client_of(give_role(make_user("ann"), course, "author"))

    reply = client.post(url, {"action": "autosave", "source": "Typed"})

    assert (reply.status_code, "Typed" in reply.text) == (404, True)
