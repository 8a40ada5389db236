from playwright.sync_api import expect

from courses.models import Course, Lesson
from tests.authoring.editor.tab import press
from tests.authoring.editor.test_lost_connections import lose_next_reply
from tests.authoring.files.folders import lesson, load, zipped
from tests.factories import give_role, make_user, publish
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll

TEXT = "# Intro\n\nOne.\n\nTwo.\n"


def test_a_clash_is_combined_and_archiving_agreed_to_with_one_upload(page, sign_in, live_server):
    course = load({"intro.md": TEXT, "tools.md": "# Tools\n", "errors.md": "# Errors\n"}).course
    publish(lesson("intro"), TEXT.replace("One", "From the site"))
    data = zipped({"intro.md": TEXT.replace("One", "From the files")})
    sign_in(page, give_role(make_user("ann"), course, "author"))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/author/demo/import/")
    upload = {"name": "demo.zip", "mimeType": "application/zip", "buffer": data}
    page.get_by_label("File", exact=True).set_input_files(upload)
    button = page.get_by_role("button", name="Import", exact=True)

    button.click()
    page.get_by_label("Combine both").check()
    button.click()
    expect(page.get_by_role("group", name="This import would")).to_contain_text("Archive tools.md")
    assert Lesson.objects.live().count() == 3
    assert_no_sideways_scroll(page)
    assert_accessible(page)
    page.get_by_label("Yes, do this").check()
    button.click()

    expect(page.get_by_text("Imported.")).to_be_visible()
    [left] = Lesson.objects.live()
    assert left.published.source == TEXT.replace("One", "From the site.\nFrom the files")


def test_a_second_press_makes_no_second_course(page, sign_in, live_server):
    sign_in(page, give_role(make_user("ann"), load({"intro.md": TEXT}).course, "author"))
    page.goto("/author/")
    file = page.get_by_label("File", exact=True)
    file.set_input_files({"name": "new.md", "mimeType": "text/markdown", "buffer": TEXT.encode()})

    page.get_by_role("button", name="Check first").click()
    expect(page.get_by_text("Nothing has been changed yet")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()

    expect(page.get_by_text("Imported.")).to_be_visible()
    assert file.evaluate("input => input.validity.valueMissing")


def test_pressing_again_after_a_lost_reply_makes_no_second_course(page, sign_in, live_server):
    sign_in(page, give_role(make_user("ann"), load({"intro.md": TEXT}).course, "author"))
    page.goto("/author/")
    upload = {"name": "new.md", "mimeType": "text/markdown", "buffer": TEXT.encode()}
    page.get_by_label("File", exact=True).set_input_files(upload)
    lose_next_reply(page)

    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("may not have finished")
    press(page, "Import")

    expect(page.get_by_role("link", name="Open “Intro”")).to_be_visible()
    assert Course.objects.count() == 2
