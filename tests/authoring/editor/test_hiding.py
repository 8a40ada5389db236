"""Taking a lesson away from learners, and bringing it back."""

import pytest
from django.urls import reverse

from courses.models import Lesson, Module
from tests.authoring.editor.tab import Page, Tab, take_quiz, url_of, words
from tests.factories import client_of, make_lesson, quiz


def set_state(client, lesson, state, **more):
    return words(client.post(url_of("details", lesson), {"state": state, **more}, follow=True))


@pytest.mark.parametrize("title", ["Tools", "Renamed meanwhile"])
def test_publishing_again_leaves_a_waiting_draft_waiting(client, author, course, learner, title):
    lesson = make_lesson(course, "Tools", quiz(1))
    take_quiz(learner, lesson)
    tab = Tab(author, lesson)
    tab.press("save", tab.text + "Secret")
    for _ in "a double click", "counts once":
        set_state(client, lesson, "unpublish", knowing_of_grades=1)
    details = Page(author, url_of("details", lesson))
    assert "The newer draft stays a draft" in details.words
    details.send(title=title)

    set_state(client, lesson, "publish")

    shown = words(client_of(learner).get(lesson.get_absolute_url()))
    assert title in shown
    assert "Your attempts" in shown
    assert "Secret" not in shown
    assert "Secret" in Tab(author, lesson).text


def test_the_editor_asks_before_a_lesson_returns_with_a_waiting_draft(client, tab, lesson):
    tab.press("save", tab.text + "Secret")
    set_state(client, lesson, "unpublish")

    assert "changes that learners never saw" in tab.press("publish")
    assert not Lesson.objects.live()

    tab.press("publish")
    assert "Secret" in Lesson.objects.live().get().published.source


def test_a_lesson_that_was_taken_down_to_be_mended_returns_in_one_step(client, tab, lesson):
    set_state(client, lesson, "unpublish")

    assert "Published." in tab.press("publish", tab.text + "Mended")


def test_a_stale_publish_again_does_not_bring_back_an_older_text(client, tab, lesson):
    set_state(client, lesson, "unpublish")
    tab.press("publish", tab.text + "Mended")

    set_state(client, lesson, "publish")

    assert "Mended" in Lesson.objects.get().published.source


@pytest.mark.parametrize("link", ["later.md#top", "/courses/demo/later/", "/courses/demo/later"])
@pytest.mark.parametrize(
    ("model", "hiding", "told"),
    [
        (Lesson, {"published": None}, "a draft"),
        (Lesson, {"archived": True}, "archived"),
        (Module, {"unpublished": True}, "in an unpublished module"),
        (Module, {"archived": True}, "in an archived module"),
    ],
)
def test_the_editor_warns_of_a_link_to_a_hidden_lesson(tab, course, link, model, hiding, told):
    make_lesson(course, "Later", module=course.modules.create(title="Later", position=1))
    assert "No problems" in tab.press("autosave", f"# Tools\n\n[Next]({link})")

    model.objects.filter(title="Later").update(**hiding)

    said = tab.press("autosave")
    assert f"Line 3 Warning: Learners cannot follow the link to {link}: it is {told}." in said


def test_lessons_that_will_appear_together_may_link_to_each_other(tab, course):
    make_lesson(course, "Later")
    course.modules.update(unpublished=True)

    assert "No problems" in tab.press("autosave", "# Tools\n\n[Next](later.md) [Me](tools.md)")


@pytest.mark.parametrize("what", ["lesson", "module"])
def test_hiding_names_the_pages_whose_links_break(author, course, lesson, what):
    later = course.modules.create(title="Later", position=1)
    make_lesson(course, "Intro", "[Tools](tools.md)", module=later)
    make_lesson(course, "Unrelated", "[Intro](intro.md)", module=later)
    Page(author, "/author/demo/settings/").send(description="[Tools](tools.md)")
    module_url = reverse("authoring:module", args=["demo", lesson.module_id])
    page = Page(author, url_of("details", lesson) if what == "lesson" else module_url)

    names = "to it in the course's description and “Intro”"
    assert names in page.words
    assert names in page.send(state="unpublish")
    assert "cannot follow the link to tools.md" in Page(author, "/author/demo/settings/").send()
