"""Imports that arrive together, or together with an editor's save."""

from functools import partial
from threading import Barrier, Event
from time import sleep

import pytest

from authoring.exporting import export_course
from authoring.models import WorkingCopy
from authoring.sync.writing import Writer
from courses.models import Course, Revision
from tests.authoring.editor.tab import Tab
from tests.authoring.files.folders import attempt, lesson, load
from tests.factories import give_role, make_user
from tests.learning.forms import at_once

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = "# A\n\nOne.\n\nTwo.\n\nThree.\n"


@pytest.fixture
def meet(monkeypatch):
    """`meet(n)` holds each import's first write until n parties are ready."""

    def arrange(parties):
        barrier, write, held = Barrier(parties, timeout=30), Writer.write, set()

        def write_together(writer, *more):
            if writer.copy.author not in held:
                held.add(writer.copy.author)
                barrier.wait()
            write(writer, *more)

        monkeypatch.setattr(Writer, "write", write_together)
        return barrier

    return arrange


def import_of(course, name, text):
    files = export_course(course, download=True).files | {"a.md": text}
    return partial(attempt, files, author=make_user(name))


def test_imports_that_arrive_together_are_all_merged(meet):
    course = load({"a.md": TEXT}).course
    words = "One", "Two", "Three"
    imports = [import_of(course, word.lower(), TEXT.replace(word, word.upper())) for word in words]
    meet(3)

    assert all(report.ok for report in at_once(*imports))
    assert lesson("a").published.source == TEXT.upper()


def test_of_two_that_clash_one_comes_in_and_the_other_asks(meet):
    course = load({"a.md": TEXT}).course
    texts = [TEXT.replace("One", name) for name in ("ann", "bob")]
    imports = [import_of(course, f"author{n}", text) for n, text in enumerate(texts)]
    meet(2)

    clashed = [bool(report.clashes) for report in at_once(*imports)]

    assert sorted(clashed) == [False, True]
    assert lesson("a").published.source == texts[clashed.index(False)]


def test_a_new_course_that_is_imported_twice_at_once_is_made_once(meet):
    imports = [partial(attempt, {"a.md": TEXT}, author=make_user(name)) for name in ("ann", "bob")]
    meet(2)

    assert all(report.ok for report in at_once(*imports))
    assert (Course.objects.count(), Revision.objects.count()) == (1, 1)


@pytest.mark.parametrize("first", ["import", "editor", "either"])
@pytest.mark.parametrize("action", ["save", "publish"])
def test_an_import_and_an_editors_save_lose_neither_text(meet, action, first):
    course = load({"a.md": TEXT}).course
    tab = Tab(give_role(make_user("ann"), course, "author"), lesson("a"))
    typed = TEXT.replace("One", "Typed")
    send = import_of(course, "bob", TEXT.replace("Three", "Sent"))
    barrier = meet(2)

    def save():
        if first == "editor":
            # The import has planned by now, and has to plan again.
            while not barrier.n_waiting:
                sleep(0.01)
            said = tab.press(action, typed)
            barrier.wait()
            return said
        barrier.wait()
        if first == "import":
            imported.wait(30)
        return tab.press(action, typed)

    def send_and_tell():
        report = send()
        imported.set()
        return report

    imported = Event()
    report, said = at_once(send_and_tell, save)

    assert report.ok
    assert "Sent" in lesson("a").published.source
    if "stopped" in said:
        assert (first != "editor", WorkingCopy.objects.get().source) == (True, typed)
    else:
        assert lesson("a").latest.source == typed.replace("Three", "Sent")
