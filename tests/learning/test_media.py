"""Recordings in a real browser."""

import io
import wave

from django.urls import reverse
from playwright.sync_api import expect

from courses.assets import store_asset
from tests.factories import make_lesson
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return file.getvalue()


def test_a_recording_seeks_and_shows_its_captions(live_server, page, course):
    store_asset(course, "talk.wav", silence(60))
    store_asset(course, "talk.vtt", b"WEBVTT\n\n00:40.000 --> 00:50.000\nKnead it.\n")
    page.goto(make_lesson(course, body="![Talk](talk.wav){captions=talk.vtt}").get_absolute_url())
    player = page.get_by_label("Talk")
    expect(player).to_have_js_property("duration", 60)
    expect(page.locator("track")).to_have_js_property("readyState", 2)

    caption = player.evaluate("""player => new Promise((resolve) => {
        player.textTracks[0].oncuechange = ({ target }) => resolve(target.activeCues[0].text);
        player.currentTime = 45;
    })""")

    assert caption == "Knead it."


def test_nothing_goes_to_youtube_before_a_press(live_server, page, course):
    asked = []

    def answer_in_its_place(route):
        asked.append(route.request.url)
        route.fulfill(content_type="text/html", body="The player")

    page.route(lambda url: not url.startswith(live_server.url), answer_in_its_place)
    page.set_viewport_size({"width": 360, "height": 740})
    code = (
        '```python title="boil.py" linenums="1" hl_lines="1-3"\n# a\nprint("b", 1)\nimport c\n```'
    )
    body = f"![A talk](https://www.youtube.com/watch?v=aqz-KE-bpKQ)\n\n{code}"
    page.goto(make_lesson(course, body=body).get_absolute_url())
    assert_accessible(page)
    assert_no_sideways_scroll(page)
    assert asked == []

    page.get_by_role("link", name="A talk").press("Enter")

    expect(page.frame_locator("iframe").get_by_text("The player")).to_be_visible()
    assert asked == ["https://www.youtube-nocookie.com/embed/aqz-KE-bpKQ?autoplay=1&start=0"]


def test_the_editor_links_the_selected_words_to_a_lesson(
    live_server, page, sign_in, course, author
):
    lesson, other = make_lesson(course, body="See there"), make_lesson(course, "Other [one]")
    sign_in(page, author)
    page.goto(reverse("authoring:edit", args=[course.slug, lesson.slug]))
    page.get_by_label("Markdown").evaluate("box => box.setSelectionRange(13, 18)")

    page.get_by_role("button", name="Link to a lesson").click()
    page.get_by_role("button", name="Other [one]").click()

    link = page.locator("#p-preview").get_by_role("link", name="there")
    expect(link).to_have_attribute("href", other.get_absolute_url())


def test_the_link_button_stands_with_the_other_inserts(live_server, page, sign_in, course, author):
    lesson, _ = make_lesson(course), make_lesson(course, "Other")
    sign_in(page, author)
    page.goto(reverse("authoring:edit", args=[course.slug, lesson.slug]))

    expect(page.get_by_role("button", name="Link to a lesson")).to_have_css("margin-left", "0px")


def test_a_fold_leaves_no_gap_at_the_end_of_its_callout(live_server, page, course):
    body = ":::: challenge\nAdd.\n\n::: solution\nFour.\n:::\n::::"
    page.goto(make_lesson(course, body=body).get_absolute_url())

    expect(page.locator("details.callout")).to_have_css("margin-bottom", "0px")
