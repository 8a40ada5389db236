"""A page that was left open while a co-author worked."""

import re

import pytest
from django.urls import reverse

from courses.models import Course, Lesson
from tests.authoring.editor.tab import Page, Tab, hidden_fields, url_of, words
from tests.factories import client_of, make_lesson

OUTLINE, SETTINGS = "/author/demo/", "/author/demo/settings/"


def test_details_keep_a_coauthors_move_and_address(author, coauthor, lesson):
    later = lesson.course.modules.create(title="Later", position=1)
    mine = Page(author, url_of("details", lesson))
    Page(coauthor, mine.url).send(module=later.pk, slug="calls")

    mine.send(title="Calling")

    lesson.refresh_from_db()
    assert (lesson.title, lesson.slug, lesson.module) == ("Calling", "calls", later)


def test_settings_keep_all_that_a_coauthor_changed(author, coauthor):
    mine = Page(author, SETTINGS)
    Page(coauthor, SETTINGS).send(description="A\r\n\r\nB", sequential="on", topics="T: 2.5")
    Page(coauthor, SETTINGS).send(state="archive")

    mine.send(title="Mine")

    course = Course.objects.get()
    assert (course.title, course.description, course.topics) == ("Mine", "A\n\nB", {"T": 2.5})
    assert course.sequential
    assert course.archived


@pytest.mark.parametrize("what", ["course", "module", "lesson"])
def test_two_titles_clash_once_and_nothing_typed_is_lost(author, coauthor, lesson, what):
    row, url = {
        "course": (lesson.course, SETTINGS),
        "module": (lesson.module, reverse("authoring:module", args=["demo", lesson.module_id])),
        "lesson": (lesson, url_of("details", lesson)),
    }[what]
    mine = Page(author, url)
    Page(coauthor, url).send(title="Theirs")

    assert "On the site this is now “Theirs”" in mine.send(title="Mine")
    row.refresh_from_db()
    assert row.title == "Theirs"

    mine.send()
    row.refresh_from_db()
    assert row.title == "Mine"


def test_a_new_lesson_keeps_its_title_when_its_module_has_gone(client, lesson):
    gone = lesson.course.modules.create(title="Gone", archived=True)

    page = client.post(OUTLINE, {"add": "lesson", "title": "New", "module": gone.pk})

    assert "no longer in the outline" in words(page)
    assert 'value="New"' in page.text
    assert f'<option value="{lesson.module_id}">Basics' in page.text


def arrow(client, label):
    """Open the outline now, and return a way to press one of its arrows later."""
    html = client.get(OUTLINE).text
    place = re.search(rf'value="([^"]*)" aria-label="Move {label}"', html)[1]
    data = hidden_fields(html) | {"place": place}
    return lambda: words(client.post(f"{OUTLINE}order/", data, follow=True))


@pytest.mark.parametrize(
    ("theirs", "mine", "order", "moved"),
    [
        ("D down", "D up", "ABCDE", False),
        ("B up", "B down", "BACDE", False),
        ("D down", "B down", "ABCDE", False),
        ("D down", "B up", "BACDE", True),
        ("module Later up", "B up", "EBACD", True),
    ],
)
def test_a_move_is_stopped_only_by_one_that_it_would_undo_or_mistake(
    client, coauthor, course, theirs, mine, order, moved
):
    for title in "ABCD":
        make_lesson(course, title)
    make_lesson(course, "E", module=course.modules.create(title="Later", position=1))
    press_mine = arrow(client, mine)
    arrow(client_of(coauthor), theirs)()

    assert ("is now number" in press_mine()) == moved
    assert "".join(lesson.title for lesson in course.lessons.in_order()) == order


def test_restoring_asks_before_it_replaces_a_draft_that_was_not_seen(tab, author, coauthor, lesson):
    tab.press("save", "Alpha")
    page = Page(author, url_of("revision", lesson, lesson.latest_id))
    Tab(coauthor, lesson).press("save", "Beta")

    assert "a newer revision (Coauthor," in page.send()
    assert Tab(author, lesson).text == "Beta"

    page.send()
    assert Tab(author, lesson).text == lesson.latest.source


def test_taking_another_lessons_old_address_needs_a_second_save(author, course, lesson):
    other = make_lesson(course, "Other")
    Page(author, url_of("details", lesson)).send(slug="calls")
    page = Page(author, url_of("details", other))

    assert "This was the address of “Tools”" in page.send(slug="tools")
    assert page.client.get("/courses/demo/tools/").url == "/courses/demo/calls/"

    page.send()
    assert Lesson.objects.get(slug="tools") == other


def test_open_pages_follow_their_lesson_when_another_takes_its_address(tab, author, course, lesson):
    other = make_lesson(course, "Other")
    details = Page(author, url_of("details", lesson))
    Lesson.objects.filter(pk=lesson.pk).update(slug="calls")
    Lesson.objects.filter(pk=other.pk).update(slug="tools")

    assert "Draft saved" in tab.press("save", "# Tools\n\nAlpha")
    details.send(title="Calls")

    assert Lesson.objects.get(pk=lesson.pk).latest.source == "# Calls\n\nAlpha"
    assert (other.revisions.count(), other.working_copies.count()) == (1, 0)
