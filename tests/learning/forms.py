"""Reading and posting the lesson page's forms, as a browser without JavaScript does."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Barrier

from bs4 import BeautifulSoup
from django.db import connection
from django.utils import timezone


def text_of(response):
    return " ".join(BeautifulSoup(response.content, "html.parser").get_text(" ").split())


class LessonPage:
    """One tab with a lesson open."""

    def __init__(self, client, lesson, query="", response=None):
        self.client, self.lesson, self.url = client, lesson, lesson.get_absolute_url()
        self.response = response or client.get(self.url + query)
        self.html = self.response.content.decode()
        self.soup = BeautifulSoup(self.html, "html.parser")
        self.text = text_of(self.response)

    @property
    def result(self):
        return " ".join(self.soup.select_one("#p-quiz-status[role=status]").text.split())

    @property
    def choices(self):
        return {label.text.strip(): label.input for label in self.soup.select(".choice label")}

    @property
    def picked(self):
        return [text for text, box in self.choices.items() if box.has_attr("checked")]

    @property
    def prompts(self):
        return [prompt.text for prompt in self.soup.select(".question legend p")]

    def fields(self, *picks):
        """The quiz's form with these choices picked, on top of what the page shows as picked."""
        hidden = self.soup.select("#p-quiz input, input[type=hidden][form=p-quiz], .flag :checked")
        data = {}
        for box in [*hidden, *(self.choices[text] for text in [*self.picked, *picks])]:
            earlier = [] if box["type"] == "radio" else data.get(box["name"], [])
            data[box["name"]] = [*earlier, box.get("value", "on")]
        return data

    def post(self, data, to="quiz/"):
        response = self.client.post(self.url + to, data, follow=True)
        return LessonPage(self.client, self.lesson, response=response)

    def submit(self, *picks, **extra):
        return self.post(self.fields(*picks) | extra)

    def hand_in(self, *picks, **extra):
        """Press "Submit", and "Submit anyway" if the page asks."""
        page = self.submit(*picks, **extra)
        return page.submit(anyway="") if "Submit anyway" in page.text else page

    def start(self):
        return self.submit(start="")

    def save(self, pick, at=None, **extra):
        """What the page's script sends when a choice is picked, or was at the time `at`."""
        name, fields = self.choices[pick]["name"], self.fields(pick)
        seen = json.dumps([(at or timezone.now()).timestamp() * 1000, fields[name]])
        data = {"ticket": fields["ticket"], name: fields[name], f"{name}-seen": seen}
        return self.client.post(self.url + "quiz/save/", data | extra)

    def again(self):
        return LessonPage(self.client, self.lesson, "?again")

    def reload(self):
        return LessonPage(self.client, self.lesson)

    def mark(self, state="complete"):
        return self.post({"state": state}, to="complete/")


def at_once(*calls):
    """Run each call in a thread of its own, released together. Return what they return."""
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@contextmanager
def meanwhile(call):
    """Yield what starts `call` in another thread, and lets it run until it ends or is stuck."""
    started = []

    def start():
        started.append(pool.submit(at_once, call))
        wait(started, timeout=1)

    with ThreadPoolExecutor(1) as pool:
        yield start
    started[0].result()
