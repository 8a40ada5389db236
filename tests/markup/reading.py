"""Short ways to look at a rendered lesson."""

from bs4 import BeautifulSoup

from authoring.standalone import body_html
from markup.lessons import parse_lesson


def page(source, resolve=None):
    document = parse_lesson(source, resolve)
    assert document.errors == []
    return BeautifulSoup(body_html(document), "html.parser")


def quiz(text):
    return f"<quiz>\n{text}\n</quiz>\n"


def question(text):
    document = parse_lesson(quiz(text))
    assert document.problems == []
    return document.questions[0]


def only_problem(source):
    (problem,) = parse_lesson(source).problems
    return problem
