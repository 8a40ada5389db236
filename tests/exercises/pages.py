"""Working an exercise in a browser or through its form, as a learner does."""

from bs4 import BeautifulSoup
from playwright.sync_api import expect

from playground.jsontext import dumps

STARTING = 120_000  # milliseconds for Python to start on a busy machine


def fence(**keys):
    return f"```exercise\n{dumps({'id': 'a', 'solution': 'pass'} | keys)}\n```\n"


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def press(place, name, code=None):
    """Press "Run" or "Check" in a page or one exercise, and wait. Returns all that is shown."""
    if code is not None:
        place.get_by_label("Your code").fill(code)
    button(place, name).click()
    return shown(place)


def shown(place):
    expect(button(place, "Stop")).to_be_disabled(timeout=STARTING)
    return "\n".join(place.locator(".ex-output, .ex-result").all_inner_texts())


class Tab:
    """An exercise's form as a page has it."""

    def __init__(self, client, address, runner=None):
        self.client, self.runner = client, runner
        self.page = BeautifulSoup(client.get(address).text, "html.parser")
        self.element = self.page.select_one("parley-exercise")
        self.fields = {f["name"]: f.get("value", "") for f in self.element.select("input[name]")}
        for area in self.element.select("textarea"):
            self.fields[area["name"]] = area.text.removeprefix("\n")
        for select in self.element.select("select"):
            self.fields[select["name"]] = (select.select_one("[selected]") or select.option).text

    def post(self, name, **fields):
        return self.client.post(f"/playground/exercise/{name}/", self.fields | fields)

    def result(self, action, code, **fields):
        job = self.post("job", action=action, code=code, **fields).json()
        report = self.runner.run(job).model_dump_json()
        return self.post("result", action=action, report=report).json()["html"]

    def press(self, action, code, **fields):
        return BeautifulSoup(self.result(action, code, **fields), "html.parser").text
