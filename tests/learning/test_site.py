"""The header, the site's name and logo, and what search engines are told."""

import re

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from courses.models import Course
from tests.exercises.examples import fence_of
from tests.factories import PASSWORD, client_of, give_role, make_course, make_lesson, quiz

PLAYGROUND = "```playground\nmethod: tools/list\n```"
MCP_EXERCISE = fence_of("python").replace("starter: |\n", "starter: |\n  import mcp\n")


def soup(response):
    return BeautifulSoup(response.content, "html.parser")


@pytest.fixture
def named(settings, tmp_path):
    settings.SITE_NAME, settings.SITE_LOGO_URL = "Oak & Ash", "/logo"
    settings.SITE_LOGO = tmp_path / "oak.png"
    settings.SITE_LOGO.write_bytes(b"picture")


@pytest.mark.parametrize(
    ("body", "offered"),
    [("Text.", False), (fence_of("python"), False), (MCP_EXERCISE, True), (PLAYGROUND, True)],
    ids=["text", "plain exercise", "MCP exercise", "playground"],
)
def test_the_playground_is_offered_only_beside_mcp(client, course, body, offered):
    make_lesson(course, "First")
    make_lesson(course, "Second", body)
    for address in ("/", "/courses/demo/", "/courses/demo/first/"):
        assert bool(soup(client.get(address)).select("[href='/playground/']")) == offered


def test_another_courses_mcp_brings_no_playground_link(client, course):
    make_lesson(make_course("protocol"), body=PLAYGROUND)
    assert 'href="/playground/"' not in client.get(make_lesson(course).get_absolute_url()).text


def test_the_pages_for_an_lms_follow_the_theme(client, db):
    client.cookies["theme"] = "dark"
    assert soup(client.get("/lti/login/")).html["data-theme"] == "dark"


def test_the_theme_switch_works_as_a_plain_form(db):
    visitor = Client(enforce_csrf_checks=True)
    assert not soup(visitor.get("/")).html.has_attr("data-theme")

    back = visitor.post("/theme/", {"theme": "dark"}, headers={"Referer": "http://testserver/a/"})
    away = visitor.post("/theme/", {"theme": "pink"}, headers={"Referer": "https://example.org/"})

    assert (back.url, away.url) == ("http://testserver/a/", "/")
    assert soup(visitor.get("/")).html["data-theme"] == "dark"
    visitor.cookies["theme"] = "pink"
    assert not soup(visitor.get("/")).html.has_attr("data-theme")


@pytest.mark.usefixtures("named")
def test_pages_carry_the_operators_name_and_logo(client, course):
    page = soup(client.get("/courses/demo/"))
    logo = Client().get(page.select_one(".brand img")["src"])

    assert (page.title.text, page.select_one(".brand").text) == ("Demo · Oak & Ash", "Oak & Ash")
    assert (logo["Content-Type"], logo.getvalue()) == ("image/png", b"picture")
    assert soup(client.get("/%00")).title.text.endswith("· Oak & Ash")


@pytest.mark.usefixtures("named")
def test_mail_carries_them_too(db, settings, mailoutbox):
    settings.MAIL_ENABLED, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    Client().post("/accounts/signup/", {"email": "ada@example.com", "password1": PASSWORD})

    [message] = mailoutbox
    html = BeautifulSoup(message.alternatives[0].content, "html.parser")
    assert "Oak & Ash" in message.body.splitlines()[0]
    assert (html.img["src"], html.img["alt"]) == ("http://testserver/logo", "Oak & Ash")
    assert html.find("a", href=re.search(r"http\S+", message.body)[0])


def test_a_public_page_describes_itself_at_one_address(client, course, settings):
    settings.PARLEY_URL = "https://learn.example.org"
    make_lesson(course, "Été", f'Salt & "pepper" in *one* `<pot>`.\n\nMore.\n\n{quiz(1)}')

    page = soup(client.get("/courses/demo/été/?again"))

    canonical = "https://learn.example.org/courses/demo/%C3%A9t%C3%A9/"
    assert page.select_one("[rel=canonical]")["href"] == canonical
    assert page.select_one("[name=description]")["content"] == 'Salt & "pepper" in one <pot>.'
    Course.objects.update(access="signed-in")
    for address in ("/courses/demo/", "/courses/demo/été/"):
        assert not soup(client.get(address)).select("[rel=canonical], [name=description]")


def test_the_sitemap_lists_what_a_visitor_can_read_whoever_asks(course, author):
    make_lesson(course, "Open")
    make_lesson(course, "Exam", quiz(1)).windows.create(
        course=course, course_class=course.classes.create(name="A"), opens_at="2999-01-01T00:00Z"
    )
    withdrawn = make_lesson(course, "Withdrawn")
    course.lessons.filter(pk=withdrawn.pk).update(published=None)
    in_turn = make_course("in-turn", sequential=True)
    make_lesson(in_turn, "First")
    make_lesson(in_turn, "Locked")
    for n, fields in enumerate([{"access": "invited"}, {"access": "signed-in"}, {"archived": 1}]):
        hidden = make_course(f"hidden{n}", **fields)
        make_lesson(hidden)
        give_role(author, hidden, "author")
    address = re.search(r"Sitemap: (\S+)", Client().get("/robots.txt").text)[1]

    for asker in (Client(), client_of(author)):
        assert re.findall("<loc>http://testserver(.*?)</loc>", asker.get(address).text) == [
            *("/", "/courses/demo/", "/courses/in-turn/"),
            *("/courses/demo/open/", "/courses/in-turn/first/"),
        ]
