"""Working an exercise in a browser, as a learner does."""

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
