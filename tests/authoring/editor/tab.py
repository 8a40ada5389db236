"""The editor as a browser without JavaScript uses it, and other steps that tests share."""

import io
import re
import zipfile
from html import unescape

from django.urls import reverse
from PIL import Image

from tests.factories import client_of

FILES = {"basics/1-intro.md": "# Intro\n\nOne.\n", "basics/2-tools.md": "# Tools\n\nTwo.\n"}
GIFT = b"Who asks? {=Client ~Server}\r\n\r\nPair them {}\r\n"


def url_of(name, lesson, *more):
    return reverse(f"authoring:{name}", args=[lesson.course.slug, lesson.slug, *more])


def hidden_fields(html):
    pairs = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', html)
    return {unescape(name): unescape(value) for name, value in pairs}


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())


class Tab:
    def __init__(self, user, lesson):
        self.client, self.url = client_of(user), url_of("edit", lesson)
        self._show(self.client.get(self.url))

    def _show(self, response):
        assert response.status_code == 200
        form = response.text.partition('id="p-editor"')[2].partition("</form>")[0]
        self.fields, self.words = hidden_fields(form), words(response)
        self.text = unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", form, re.S)[1])
        return self.words

    def press(self, action, text=None, **files):
        source = (self.text if text is None else text).replace("\n", "\r\n")
        data = self.fields | {"action": action, "source": source} | files
        return self._show(self.client.post(self.url, data))


class Page:
    """A page that stays open, and sends back what its first form showed but for what is typed."""

    def __init__(self, user, url):
        self.client, self.url = client_of(user), url
        self._show(self.client.get(url))

    def _show(self, response):
        form = response.text.partition("<main")[2].partition("</form>")[0]
        self.fields = hidden_fields(form)
        if response.context and "form" in response.context:
            shown = {each.html_name: each.value() for each in response.context["form"]}
            self.fields |= {name: value for name, value in shown.items() if value}
        self.words = words(response)
        return self.words

    def send(self, **typed):
        return self._show(self.client.post(self.url, self.fields | typed, follow=True))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page):
    return page.get_by_role("textbox", name="Markdown")


def take_quiz(learner, lesson):
    """Submit the first choice shown for each question."""
    client = client_of(learner)
    page = client.get(lesson.get_absolute_url()).text
    picks = dict.fromkeys(re.findall(r'name="(q\d+)"', page), "0")
    url = reverse("learning:quiz", args=[lesson.course.slug, lesson.slug])
    client.post(url, hidden_fields(page) | picks)
    return lesson.attempts.submitted().get(learner=learner)


def png(colour="steelblue"):
    stream = io.BytesIO()
    Image.new("RGB", (120, 40), colour).save(stream, "PNG")
    return stream.getvalue()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, text in files.items():
            archive.writestr(f"course/{path}", text)
    return stream.getvalue()
