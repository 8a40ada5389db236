import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File
from django.template.loader import render_to_string
from django.test import Client

from authoring.editing.inserts import SNIPPETS
from authoring.publishing import read_source
from courses.models import Asset
from quizzes.models import Attempt
from tests.authoring.editor.tab import GIFT, Tab, png, url_of, words
from tests.factories import quiz


def preview(client, lesson, source, **fields):
    data = {"source": source, **fields}
    return client.post(url_of("preview", lesson), data, headers={"HX-Request": "true"})


def test_problems_come_with_their_lines(client, lesson):
    said = words(
        preview(client, lesson, "# T\n\n[Next](missing.md)\n\n<quiz>\nQ?\n- [ ] A\n</quiz>")
    )

    assert re.search(r"Line [5-7] Error:", said)
    assert re.search(r"Line 3 Warning: .*missing\.md", said)


def test_preview_grades_its_quiz_and_stores_nothing(client, lesson):
    source = f"---\nquiz: {{shuffle: false}}\n---\n{quiz(2)}"

    said = words(preview(client, lesson, source, ticket="preview", q0="0", q1="1"))

    assert "1 of 2" in said
    assert "Feedback 2a" in said
    assert not Attempt.objects.exists()
    assert lesson.revisions.count() == 1


@pytest.mark.parametrize("snippet", SNIPPETS, ids=lambda snippet: snippet.label)
def test_each_button_inserts_a_sound_block(snippet):
    document = read_source(snippet.text, "lesson.md")

    assert document.parts
    assert document.problems == []
    assert snippet.select in snippet.text


def test_the_examples_in_the_help_make_a_sound_lesson():
    examples = re.findall(r"<pre>(.*?)</pre>", render_to_string("authoring/help.html"), re.S)

    document = read_source(unescape("\n\n".join(examples)), "lesson.md")

    assert (document.problems, len(document.questions)) == ([], 5)


def test_an_image_is_private_until_its_lesson_is_published(author, client, lesson):
    lesson.path = "basics/tools.md"
    lesson.save()
    tab = Tab(author, lesson)
    tab.press("attach", image=File("The flow (1).PNG", png()))
    image = re.search(r'<img[^>]* src="([^"]+)"', preview(client, lesson, tab.text).text)[1]

    assert "![The flow (1)](../images/the-flow-1-" in tab.text
    assert client.get(image).content == png()
    assert Client().get(image).status_code == 404
    tab.press("publish")
    assert Client().get(image).content == png()


def test_an_image_never_replaces_its_namesake(tab):
    for colour in "red", "blue", "red":
        tab.press("attach", image=File("image.png", png(colour)))

    assert Asset.objects.count() == 2


@pytest.mark.parametrize(
    ("field", "name", "data", "told"),
    [
        ("image", "notes.png", b"Just text", "notes.png is not a PNG"),
        ("image", "page.html", png(), "page.html is not a PNG"),
        ("image", "big.png", bytes(20_000_001), "big.png is larger than 20 MB"),
        ("bank", "quiz.json", b'[\n{"question": }]', "quiz.json, line 2:"),
        ("bank", "notes.pdf", b"%PDF", "not a question bank"),
        ("bank", "big.gift", (b"word " * 20_000 + b"{T}\n\n") * 6, "Import the bank on its own"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_and_the_text_stays(tab, field, name, data, told):
    assert told in tab.press("attach", "Alpha", **{field: File(name, data)})
    assert tab.text == "Alpha"
    assert not Asset.objects.exists()


def test_a_bank_joins_the_text_and_names_what_it_left_out(tab):
    said = tab.press("attach", bank=File("bank.gift", GIFT))

    assert "Added 1 question. Left out: Question 2, line 3:" in said
    assert "Third.\n\n<quiz>\nWho asks?\n- [x] Client\n- [ ] Server\n" in tab.text
