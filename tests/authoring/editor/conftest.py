import pytest

from tests.authoring.editor.tab import Tab, url_of
from tests.factories import client_of, give_role, make_lesson, make_user


@pytest.fixture
def lesson(course):
    return make_lesson(course, "Tools", "First.\n\nSecond.\n\nThird.")


@pytest.fixture
def coauthor(course):
    return give_role(make_user("coauthor"), course, "author")


@pytest.fixture
def client(author):
    return client_of(author)


@pytest.fixture
def tab(author, lesson):
    return Tab(author, lesson)


@pytest.fixture
def editor(page, sign_in, live_server, author, lesson):
    sign_in(page, author)
    page.goto(url_of("edit", lesson))
    return page
