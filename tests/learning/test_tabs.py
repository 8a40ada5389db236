import pytest
from playwright.sync_api import expect

from tests.factories import make_lesson

pytestmark = pytest.mark.usefixtures("live_server")


def tabs(name, *labels):
    body = "".join(f'=== "{label}"\n\n    ### {name} in {label}\n\n' for label in labels)
    return f"{body}Between.\n\n"


def pick(page, label, index=0):
    page.locator(".tab > summary", has_text=label).nth(index).click()


def shown(page):
    return page.locator(".tab[open] h3")


def test_a_picked_tab_opens_in_every_set_and_on_later_pages(page, course):
    languages = "Python", "TypeScript"
    text = tabs("A", *languages) + tabs("B", "Linux", "Windows") + tabs("C", *languages)
    lesson = make_lesson(course, "One", text)
    page.goto(lesson.get_absolute_url())

    pick(page, "TypeScript")
    expect(shown(page)).to_contain_text(["A in TypeScript", "B in Linux", "C in TypeScript"])
    pick(page, "Windows")
    page.goto(make_lesson(course, "Two", text).get_absolute_url())
    expect(shown(page)).to_contain_text(["A in TypeScript", "B in Windows", "C in TypeScript"])

    page.goto(f"{lesson.get_absolute_url()}#a-in-python")
    expect(shown(page)).to_contain_text(["A in Python", "B in Windows", "C in TypeScript"])


def test_the_picked_tab_stays_put_when_a_set_above_it_grows(page, course):
    lines = "    A line.\n\n" * 40
    text = tabs("A", "Python", "TypeScript").replace("Between.", f"{lines}Between.")
    text += tabs("B", "Python", "TypeScript") + "More.\n\n" * 40
    page.goto(make_lesson(course, "One", text).get_absolute_url())
    label = page.locator(".tab > summary").last
    before = label.bounding_box()["y"]

    pick(page, "TypeScript", 1)

    assert label.bounding_box()["y"] == pytest.approx(before, abs=1)
