from playwright.sync_api import expect

from courses.models import Lesson
from tests.authoring.editor.tab import FILES, GIFT, Tab, field, png, press, zipped
from tests.factories import make_lesson, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll

MIXED = """\
| A | B |
| - | - |
| 1 | 2 |

- outer
  - inner

1. Step

   ```python
   print("hi")
   ```

<p align="center"><kbd>Ctrl</kbd> raw</p>
"""
STYLES = """body => [...body.querySelectorAll(":not(.copy)")].map((element) => {
  const style = getComputedStyle(element);
  return ["font", "color", "backgroundColor", "padding", "border", "display", "marginTop"]
    .map((name) => style[name]);
})"""
GIVE_FILE = """(field, [kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], `${kind}.png`, { type: "image/png" }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  field.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


def choose_file(page, button, name, data):
    page.on("filechooser", lambda _: None)  # Playwright starts to listen only after a round trip
    page.wait_for_load_state()
    expect(field(page)).to_be_visible()
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_from_an_empty_site_to_a_mended_question(
    page, new_page, sign_in, live_server, sandbox, administrator, learner
):
    sign_in(page, administrator)
    page.goto("/")
    page.get_by_role("link", name="Author", exact=True).click()
    page.get_by_label("Title").fill("Protocols")
    page.get_by_label("Anyone", exact=True).check()
    press(page, "Create course")
    page.get_by_label("Title of a new lesson").fill("First call")
    press(page, "Add lesson")

    preview = page.get_by_role("region", name="Preview")
    choose_file(page, "Image or video…", "The flow.png", png())
    expect(preview.get_by_alt_text("The flow")).to_have_js_property("naturalWidth", 120)
    press(page, "Question")
    page.keyboard.type("Who spaeks first?")
    for button in "Diagram", "Playground":
        press(page, button)
    expect(preview.get_by_role("img", name="A request and its response")).to_be_visible()
    press(preview, "Send")
    expect(preview).to_contain_text("server/discover")
    preview.get_by_label("The right choice").check()
    press(preview, "Submit")
    expect(preview).to_contain_text("1 of 1")
    expect(preview).to_contain_text("server/discover")
    assert_accessible(page)
    press(page, "Publish")
    expect(page.get_by_role("link", name="View the lesson")).to_be_visible()

    reader = new_page(base_url=live_server.url)
    sign_in(reader, learner)
    reader.goto("/courses/protocols/first-call/")
    expect(reader.get_by_alt_text("The flow")).to_have_js_property("naturalWidth", 120)
    reader.get_by_label("The right choice").check()
    press(reader, "Submit")
    result = reader.get_by_role("status").filter(has_text="passed")
    expect(result).to_contain_text("1 of 1")

    field(page).fill(field(page).input_value().replace("spaeks", "speaks"))
    expect(page.get_by_text("is reworded and keeps its 1 existing answer")).to_be_visible()
    expect(page.get_by_role("link", name="View the lesson")).to_be_hidden()
    press(page, "Publish")
    expect(page.get_by_role("link", name="View the lesson")).to_be_visible()

    reader.reload()
    expect(result).to_contain_text("1 of 1")
    press(reader, "Try again")
    expect(reader.get_by_text("Who speaks first?")).to_be_visible()


def test_typing_survives_leaving_and_a_stopped_server(editor, lesson):
    warnings = []
    editor.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    field(editor).click()
    editor.get_by_role("link", name="History").click()
    editor.get_by_role("link", name="Write").click()

    field(editor).fill("One.\n\nTwo.\n\nThree.")
    expect(editor.get_by_text("Typing saved")).to_be_visible()
    editor.get_by_role("link", name="History").click()
    editor.get_by_role("link", name="Write").click()
    expect(field(editor)).to_have_value("One.\n\nTwo.\n\nThree.")
    assert warnings == []

    editor.wait_for_load_state()
    editor.context.set_offline(True)
    field(editor).fill("Four.")
    press(editor, "Save draft")
    expect(editor.get_by_role("alert")).to_contain_text("Your text was not saved")
    editor.get_by_role("link", name="History").click(no_wait_after=True)
    expect(field(editor)).to_have_value("Four.")
    assert warnings == ["beforeunload"]

    editor.context.set_offline(False)
    editor.keyboard.press("Control+s")
    expect(editor.get_by_text("Draft saved")).to_be_visible()
    expect(editor.get_by_role("alert")).to_be_hidden()
    assert lesson.revisions.latest("id").source == "Four."

    editor.context.clear_cookies(name="sessionid")
    field(editor).fill("Five.")
    expect(editor.get_by_role("alert")).to_contain_text("You are signed out")
    expect(field(editor)).to_have_value("Five.")


def test_two_authors_combine_their_texts(editor, coauthor, lesson):
    other = Tab(coauthor, lesson)
    original = other.text
    other.press("save", original.replace("First.", "Alpha."))

    field(editor).fill(original + "Beta")
    press(editor, "Save draft")
    expect(editor.get_by_text("Your save was stopped")).to_be_visible()
    expect(editor.get_by_role("group", name="Difference")).to_contain_text("Alpha.")
    editor.set_viewport_size({"width": 360, "height": 740})
    assert_no_sideways_scroll(editor)
    assert_accessible(editor)
    press(editor, "Combine both")
    expect(field(editor)).to_have_value(other.text + "Beta")
    press(editor, "Save draft")

    expect(editor.get_by_text("Draft saved")).to_be_visible()
    assert lesson.revisions.latest("id").source == other.text + "Beta"


def test_preview_is_the_learners_page(editor, lesson):
    field(editor).fill(f"# Tools\n\n{MIXED}")
    for kind in "paste", "drop":
        field(editor).evaluate(GIVE_FILE, [kind, list(png())])
    body = editor.locator(".prose")
    expect(body.locator("img")).to_have_count(2)
    previewed = body.inner_html(), body.evaluate(STYLES)

    press(editor, "Publish")
    editor.get_by_role("link", name="View the lesson").click()
    editor.wait_for_url(f"**{lesson.get_absolute_url()}")

    assert (body.inner_html(), body.evaluate(STYLES)) == previewed


def test_a_bank_keeps_its_report_and_a_problem_leads_to_its_line(editor):
    choose_file(editor, "Question bank…", "bank.gift", GIFT)
    expect(editor.get_by_text("Typing saved")).to_be_visible()
    expect(editor.get_by_text("Question 2, line 3")).to_be_visible()
    expect(editor.get_by_role("group", name="Who asks?")).to_be_visible()

    field(editor).fill(f"# Tools\n\n{quiz(1)}\n\n[Next](missing.md)\n")

    editor.get_by_role("link", name="Line 16").click()

    selected = "field => field.value.slice(field.selectionStart, field.selectionEnd)"
    assert field(editor).evaluate(selected) == "[Next](missing.md)"


def test_outline_is_reordered_by_keyboard_and_by_pointer(
    page, sign_in, live_server, author, course
):
    for title in "ABC":
        make_lesson(course, title)
    sign_in(page, author)
    page.goto("/author/demo/")
    rows, names = page.locator("[data-lesson]"), page.locator("[data-lesson] .name")

    arrow = page.get_by_role("button", name="Move A down")
    arrow.press("Enter")
    expect(names).to_have_text(["B", "A", "C"])
    expect(arrow).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("“A” is now number 2 of 3")
    rows.nth(2).locator(".grip").drag_to(rows.first, target_position={"x": 50, "y": 4})
    expect(names).to_have_text(["C", "B", "A"])

    assert [lesson.title for lesson in course.lessons.in_order()] == ["C", "B", "A"]
    page.set_viewport_size({"width": 360, "height": 740})
    assert_no_sideways_scroll(page)
    assert_accessible(page)


def test_a_clash_is_settled_without_choosing_the_file_again(page, sign_in, live_server, author):
    def give(files):
        upload = {"name": "course.zip", "mimeType": "application/zip", "buffer": zipped(files)}
        page.get_by_label("File", exact=True).set_input_files(upload)
        press(page, "Import")

    sign_in(page, author)
    page.goto("/author/demo/import/")
    give(FILES)
    expect(page.get_by_text("Imported.")).to_be_visible()
    for lesson in Lesson.objects.all():
        tab = Tab(author, lesson)
        tab.press("publish", tab.text + "From the site.\n")

    give({path: text + "From the files.\n" for path, text in FILES.items()})
    page.get_by_role("group", name="intro").get_by_label("Keep what is on the site").check()
    page.get_by_role("group", name="tools").get_by_label("Take what is in the files").check()
    press(page, "Import")

    expect(page.get_by_text("Imported.")).to_be_visible()
    endings = [lesson.published.source.split()[-1] for lesson in Lesson.objects.in_order()]
    assert endings == ["site.", "files."]
