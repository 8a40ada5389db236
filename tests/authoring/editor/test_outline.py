import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from authoring.editing.renaming import retitled
from courses.models import Completion, Lesson
from markup.lessons import parse_lesson
from tests.authoring.editor.tab import Tab, take_quiz, url_of, words
from tests.factories import client_of, make_lesson, quiz
from tests.teaching.school import complete

OUTLINE = "/author/demo/"


def add_lesson(client, title, **fields):
    client.post(OUTLINE, {"add": "lesson", "title": title, **fields})
    return Lesson.objects.latest("id")


def set_details(client, lesson, **fields):
    data = {"title": lesson.title, "slug": lesson.slug, "module": lesson.module_id, **fields}
    response = client.post(url_of("details", lesson), data)
    lesson.refresh_from_db()
    return response


def press_arrow(client, label):
    place = re.search(rf'value="([^"]*)" aria-label="{label}"', client.get(OUTLINE).text)[1]
    return words(client.post(f"{OUTLINE}order/", {"place": place}, follow=True))


def order(course):
    return [(lesson.module.title, lesson.title) for lesson in course.lessons.in_order()]


def test_new_lessons_are_drafts_with_their_own_slug_and_path(client, course):
    client.post(OUTLINE, {"add": "module", "title": "First steps"})
    titles = ["Tools", "Tools", "???", "README", "工具", "a *b* <c> #"]

    lessons = [add_lesson(client, title) for title in titles]

    slugs = ["tools", "tools-2", "lesson", "readme-2", "工具", "a-b-c"]
    assert [lesson.path for lesson in lessons] == [f"first-steps/{slug}.md" for slug in slugs]
    assert [lesson.title for lesson in lessons] == titles
    assert not course.lessons.live()


@pytest.mark.parametrize("title", ["Settings", "Order", "Import", "Lessons", "Preview"])
def test_no_lesson_is_hidden_by_a_fixed_page(client, author, title):
    assert Tab(author, add_lesson(client, title)).text == f"# {title}\n\n"


def test_a_renamed_and_moved_lesson_keeps_its_ticks_and_attempts(client, course, learner):
    make_lesson(course, "Intro", "See [tools](tools.md).")
    tools = make_lesson(course, "Tools", quiz(1))
    other = course.modules.create(title="Later", position=1)
    make_lesson(course, "Prompts", module=other)
    complete(learner, tools)
    attempt = take_quiz(learner, tools)

    set_details(client, tools, title="Calling tools", slug="calling", module=other.pk)
    press_arrow(client, "Move Calling tools up")

    assert order(course) == [("Basics", "Intro"), ("Later", "Calling tools"), ("Later", "Prompts")]
    assert tools.published.source.startswith("# Calling tools\n")
    assert (tools.attempts.get(), Completion.objects.get().lesson) == (attempt, tools)
    assert tools.questions.count() == 1
    reader = client_of(learner)
    assert "1 of 3" in words(reader.get(course.get_absolute_url()))
    assert reader.get("/courses/demo/tools/").url == "/courses/demo/calling/"
    assert '<a href="/courses/demo/calling/">tools' in reader.get("/courses/demo/intro/").text


def test_renaming_does_not_publish_a_waiting_draft(tab, client, lesson):
    tab.press("save", tab.text + "Secret")

    set_details(client, lesson, title="Calls")

    assert (lesson.title, lesson.published.title, lesson.latest.title) == ("Calls",) * 3
    assert "Secret" in lesson.latest.source
    assert "Secret" not in lesson.published.source


def test_an_open_editor_survives_a_change_of_slug(tab, client, lesson):
    set_details(client, lesson, slug="calls")

    assert "Draft saved" in tab.press("save", "Alpha")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Old\n\nText", "# New\n\nText"),
        ("Old\n===\nText", "# New\nText"),
        ("Text", "# New\n\nText"),
        ("---\ntitle: Old\nx: 1\n---\n# Old\n", '---\ntitle: "New"\nx: 1\n---\n# New\n'),
        ("---\ntitle: >\n  Old\n---\n## Part\n", '---\ntitle: "New"\n---\n## Part\n'),
        ("---\n{title: Old, id: a}\n---\n", '---\n{title: "New", id: a}\n---\n'),
        ("---\nx:\n  title: A\ntitle: B\n---\n", '---\nx:\n  title: A\ntitle: "New"\n---\n'),
        ("```\n# Old\n```\n# Old\n", '---\ntitle: "New"\n---\n```\n# Old\n```\n# Old\n'),
    ],
)
def test_the_title_changes_where_the_source_states_it(before, after):
    assert retitled(before, "New") == after


@pytest.mark.parametrize("title", ['A: "b" #', "`x` & <y> $1$", "C# {#id}", "\\", "yes", "🙂"])
@pytest.mark.parametrize("source", ["# Old\n", "---\ntitle: Old\n---\n# Old\n"])
def test_any_title_reads_back(source, title):
    document = parse_lesson(retitled(source, title))

    assert (document.title, document.headings) == (title, [])


@pytest.mark.parametrize(("slug", "told"), [("Other", "has this address"), ("-", "one letter")])
def test_a_bad_slug_changes_nothing(client, course, lesson, slug, told):
    make_lesson(course, "Other")

    assert told in words(set_details(client, lesson, title="Calls", slug=slug))
    assert (lesson.title, lesson.slug) == ("Tools", "tools")


def test_arrows_move_lessons_across_modules_and_move_modules(client, course):
    for title in "AB":
        make_lesson(course, title)
    client.post(OUTLINE, {"add": "module", "title": "Later"})

    assert "“A” is now number 2 of 2 in “Basics”" in press_arrow(client, "Move A down")
    press_arrow(client, "Move A down")
    assert order(course) == [("Basics", "B"), ("Later", "A")]
    press_arrow(client, "Move module Later up")
    assert order(course) == [("Later", "A"), ("Basics", "B")]
    press_arrow(client, "Move B up")
    assert order(course) == [("Later", "A"), ("Later", "B")]


@pytest.mark.parametrize("place", ["", "x:y:z", "1:" + "9" * 30, ":::::"])
def test_a_place_that_does_not_exist_moves_nothing(client, lesson, place):
    response = client.post(f"{OUTLINE}order/", {"place": place}, follow=True)

    assert "could not be moved" in words(response)


@pytest.mark.parametrize(
    ("thing", "hide", "show"),
    [
        ("lesson", "archive", "restore"),
        ("lesson", "unpublish", None),
        ("module", "archive", "restore"),
        ("module", "unpublish", "publish"),
    ],
)
def test_hiding_and_showing_again_keeps_progress(tab, client, lesson, learner, thing, hide, show):
    complete(learner, lesson)
    reader = client_of(learner)
    module_url = reverse("authoring:module", args=["demo", lesson.module_id])
    url = url_of("details", lesson) if thing == "lesson" else module_url

    client.post(url, {"state": hide})
    assert reader.get(lesson.get_absolute_url()).status_code == 404
    client.post(url, {"state": show}) if show else tab.press("publish")

    assert "1 of 1" in words(reader.get(lesson.course.get_absolute_url()))


def test_a_module_is_renamed(client, lesson):
    client.post(reverse("authoring:module", args=["demo", lesson.module_id]), {"title": "Core"})

    assert order(lesson.course) == [("Core", "Tools")]


def test_queries_do_not_grow_with_the_outline(client, course, lesson, django_assert_num_queries):
    with CaptureQueriesContext(connection) as few:
        client.get(OUTLINE)
    expected = len(few)
    for number in range(5):
        make_lesson(course, f"Lesson {number}")

    with django_assert_num_queries(expected):
        client.get(OUTLINE)
