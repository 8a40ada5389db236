"""The editor's script, when replies are lost, the network is gone or a step is undone."""

import pytest
from playwright.sync_api import expect

from authoring.models import WorkingCopy
from courses.models import Course
from tests.authoring.editor.tab import Tab, field, press
from tests.factories import make_lesson


def lose_next_reply(page):
    def carry_out_and_drop(route):
        route.fetch()
        route.abort()

    page.route(page.url, carry_out_and_drop, times=1)


def reload(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()


@pytest.mark.parametrize("button", [None, "Save draft", "Publish"])
def test_saving_goes_on_after_a_lost_reply(editor, lesson, button):
    lose_next_reply(editor)
    field(editor).fill("Alpha")
    if button:
        press(editor, button)
    expect(editor.get_by_role("alert")).to_contain_text("could not be reached")

    field(editor).fill("Alpha Beta")
    expect(editor.get_by_text("Typing saved")).to_be_visible()
    expect(editor.locator("#p-notice")).to_be_empty()
    press(editor, "Save draft")
    expect(editor.get_by_text("Draft saved")).to_be_visible()

    editor.reload()
    expect(field(editor)).to_have_value("Alpha Beta")
    assert not WorkingCopy.objects.exists()
    assert editor.evaluate("localStorage.length") == 0


def test_text_typed_offline_is_there_after_a_reload(editor, author, lesson):
    lose_next_reply(editor)
    field(editor).fill("Alpha")
    expect(editor.get_by_role("alert")).to_be_visible()
    editor.route(editor.url, lambda r: r.abort() if r.request.method == "POST" else r.fallback())
    field(editor).fill("Alpha Beta")

    reload(editor)
    expect(field(editor)).to_have_value("Alpha Beta")
    expect(editor.get_by_text("what you last typed in this browser")).to_be_visible()

    editor.unroute_all()
    reload(editor)
    expect(editor.get_by_text("Typing saved")).to_be_visible()
    # The save that is sent on leaving may arrive first, and the page then says that it resumes.
    expect(editor.locator("#p-notice .warning")).to_have_count(0)
    editor.wait_for_function("() => !localStorage.length")
    assert Tab(author, lesson).text == "Alpha Beta"


def test_recovered_text_is_its_authors_alone_and_replaces_no_newer_revision(
    editor, sign_in, author, coauthor, lesson
):
    url, context = editor.url, editor.context
    context.set_offline(True)
    field(editor).fill("Mine")
    editor.close()
    context.set_offline(False)
    Tab(coauthor, lesson).press("save", "Theirs")
    page = context.new_page()

    sign_in(page, coauthor)
    page.goto(url)
    expect(field(page)).to_have_value("Theirs")

    sign_in(page, author)
    page.goto(url)
    press(page, "Publish")
    expect(page.get_by_text("Your save was stopped")).to_be_visible()
    expect(field(page)).to_have_value("Mine")


@pytest.fixture
def overtaken(editor, coauthor, lesson):
    other = Tab(coauthor, lesson)
    original = other.text
    other.press("save", original.replace("First.", "Alpha."))
    field(editor).click()
    editor.keyboard.press("Control+End")
    editor.keyboard.type("Beta")
    expect(editor.get_by_text("There is a newer revision")).to_be_visible()
    return original + "Beta"


@pytest.mark.parametrize("button", ["Combine both", "Discard mine"])
def test_undoing_brings_the_clash_back_and_redoing_ends_it(editor, overtaken, lesson, button):
    press(editor, button)
    expect(editor.locator(".prose")).to_contain_text("Alpha.")
    settled = field(editor).input_value()
    editor.keyboard.type("x")

    for _ in "the letter", "the button":
        field(editor).press("Control+z")
    expect(field(editor)).to_have_value(overtaken)
    press(editor, "Publish")
    expect(editor.get_by_text("Your save was stopped")).to_be_visible()

    field(editor).press("Control+Shift+z")
    expect(field(editor)).to_have_value(settled)
    press(editor, "Publish")
    expect(editor.get_by_role("link", name="View the lesson")).to_be_visible()
    lesson.refresh_from_db()
    assert lesson.published.source == settled


def test_combining_can_be_tried_again_after_a_lost_reply(editor, overtaken):
    lose_next_reply(editor)
    press(editor, "Combine both")
    expect(editor.get_by_role("alert")).to_be_visible()

    press(editor, "Combine both")

    expect(field(editor)).to_have_value(overtaken.replace("First.", "Alpha."))
    expect(editor.locator("#p-notice")).to_be_empty()
    editor.wait_for_function("() => !localStorage.length")
    assert WorkingCopy.objects.get().source == overtaken.replace("First.", "Alpha.")


def test_the_page_follows_its_lesson_when_another_takes_its_address(editor, course, lesson):
    course.lessons.update(slug="moved")
    make_lesson(course, "Tools", "Another lesson.")

    field(editor).fill("Mine")
    expect(editor.get_by_text("Typing saved")).to_be_visible()

    history = editor.get_by_role("link", name="History")
    expect(history).to_have_attribute("href", "/author/demo/lessons/moved/history/")
    editor.reload()
    expect(field(editor)).to_have_value("Mine")


@pytest.mark.parametrize("access", ["public", "invited"])
def test_an_author_who_was_removed_is_told_so(editor, author, access):
    Course.objects.update(access=access)
    author.roles.all().delete()
    field(editor).fill("Mine")
    expect(editor.get_by_role("alert")).to_contain_text("no longer an author")
