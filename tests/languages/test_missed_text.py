"""A learner walks the site in a made-up language. All that the authors wrote is in Greek."""

import re
from datetime import timedelta
from urllib.parse import urldefrag, urljoin

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.utils import timezone

from learning.models import CertificateRule
from tests.exercises.conftest import runner  # noqa: F401
from tests.exercises.pages import Tab
from tests.factories import PASSWORD, give_role, make_course, make_lesson, make_user
from tests.harness.site import ROOT
from tests.languages import made_up
from tests.languages.made_up import english_in
from tests.learning.forms import LessonPage

CHOICE = "<quiz>\nΠοιο;\n- [x] Ναι\n- [ ] Όχι\n</quiz>\n"
EVERYTHING = f"""
## Κείμενο

> [!NOTE]
> Σημείωση.[^1]

[^1]: Υποσημείωση.

- [x] Έγινε

{CHOICE}
<quiz partial points=1.5>\nΠοια;\n- [x] Ένα\n- [x] Δύο\n- [ ] Τρία\n</quiz>

<quiz separator="/">\nΤο [[άλφα/βήτα]] και το [[γάμμα]].\n</quiz>

<quiz number>\nΠόσα; [[4]]\n</quiz>

<quiz matching>\nΖεύγη.\n\n- Α -> α\n- Β -> β\n</quiz>

<quiz ordering>\nΣειρά.\n\n1. Πρώτο\n2. Δεύτερο\n</quiz>

```playground
call: add
```

```exercise
id: double
title: Διπλό
starter: "x = 1"
tests: |
  from main import x
  def test_x():
      "Δύο"
      assert x == 2
solution: "x = 2"
hints: [Σκέψου]
```
"""
ENGLISH_PAGES = ("/playground/", "/static/")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locale")
    made_up.write_catalogue(folder)
    return folder


@pytest.fixture(autouse=True)
def _offered(settings, folder):
    settings.LOCALE_PATHS = [folder]
    settings.LANGUAGES = [("en", "English"), (made_up.CODE, "Ψ")]


class Reader(Client):
    """Notes the English in every page and refusal that it is sent."""

    def __init__(self):
        super().__init__(headers={"Accept-Language": made_up.CODE})
        self.missed, self.seen = {}, set()

    def request(self, **request):
        response = super().request(**request)
        if response.get("Content-Type", "").startswith(("text/html", "text/plain")):
            self.missed |= dict.fromkeys(english_in(response.text), request["PATH_INFO"])
        return response

    def walk(self, *addresses):
        """Open these, and all that they link to."""
        waiting, seen = list(addresses), set()
        while waiting:
            address = waiting.pop()
            if address in seen or not address.startswith("/") or address.startswith(ENGLISH_PAGES):
                continue
            seen.add(address)
            response = self.get(address, follow=True)
            for link in BeautifulSoup(response.getvalue(), "html.parser").select("a[href]"):
                waiting.append(urldefrag(urljoin(address, link["href"])).url.split("?next=")[0])
        self.seen |= seen


@pytest.fixture
def school(db):
    course = make_course("1", title="Μάθημα", topics={"Θέμα": 100})
    module = course.modules.create(title="Ενότητα")
    fronts = {
        "Όλα": "topic: Θέμα\nrequire: [quiz, labs]",
        "Εξέταση": "topic: Θέμα\nquiz: {minutes: 10, attempts: 2}",
        "Αργότερα": "",
    }
    bodies = [EVERYTHING, CHOICE + CHOICE.replace("Ποιο", "Τι"), CHOICE]
    lessons = [
        make_lesson(course, title, body, front, module)
        for (title, front), body in zip(fronts.items(), bodies, strict=True)
    ]
    group = course.classes.create(name="Τάξη", join_token="token")
    soon = timezone.now() + timedelta(days=1)
    course.windows.create(course_class=group, module=module, ends_at=soon)
    course.windows.create(course_class=group, lesson=lessons[1], ends_at=soon)
    course.windows.create(course_class=group, lesson=lessons[2], opens_at=soon)
    CertificateRule.objects.create(course=course, grade=50)
    return course, group, lessons


def test_a_visitor_meets_no_english(school):
    course, group, _ = school
    teacher = give_role(make_user("teacher", name="Δάσκαλος"), course, "instructor")
    course.invitations.create(
        kind="learner", course_class=group, email="new@example.com", token="a", invited_by=teacher
    )
    reader = Reader()

    reader.walk("/", "/nothing/", "/search/?q=Κείμενο", "/search/?q=ψψψ", "/accounts/inactive/")
    reader.walk("/teach/~join/token/", "/teach/~invitation/a/", "/teach/~join/dead/")
    reader.walk("/accounts/password/reset/key/1-a/", "/accounts/password/reset/key/done/")
    reader.post("/accounts/login/", {"login": teacher.email, "password": "1"})
    reader.post("/accounts/signup/", {"email": teacher.email, "password1": "1"})
    reader.post("/teach/~invitation/a/", {"password1": ""})
    reader.get("/%00")

    assert {"/accounts/signup/", "/accounts/language/", "/courses/1/"} <= reader.seen
    assert reader.missed == {}


def test_a_learner_meets_no_english(school):
    course, _, (everything, exam, _) = school
    learner, reader = make_user("learner", name="Μαθητής"), Reader()
    reader.force_login(learner)
    reader.post("/teach/~join/token/", follow=True)
    reader.walk("/")

    page = LessonPage(reader, everything).submit().mark()
    page.submit("Όχι", "Ένα", q2=["άλφα", "δέλτα"], q3="5", q4=["0", "0"], q5=["0", "0"])
    page = LessonPage(reader, exam).start().submit("Όχι", flag0="on")
    reader.walk("/")  # with the clock running
    page.submit(anyway="")
    page.save("Ναι")  # too late
    reader.post(f"{exam.get_absolute_url()}problem/", {"text": "Λάθος"}, follow=True)
    reader.post("/courses/1/-/certificate/", follow=True)
    reader.post("/me/delete/", {"password": "1"})
    reader.post("/me/delete/", {"password": PASSWORD})
    learner.certificates.create(course=course, course_title="Μάθημα", lessons=["Όλα"], quizzes=2)
    reader.walk("/", "/accounts/reauthenticate/", "/accounts/logout/", "/accounts/3rdparty/")

    pages = {address.strip("/").split("/")[-1] for address in reader.seen}
    assert {"grade", "schedule", "review", "reports", "delete", "1"} <= pages
    assert reader.missed == {}


@pytest.mark.parametrize("code", ["x = 1", "x = 2", "x = ", "raise SystemExit"])
def test_an_exercises_result_has_no_english(school, runner, code):  # noqa: F811
    _, _, (everything, _, _) = school
    tab = Tab(Reader(), everything.get_absolute_url(), runner)
    result = tab.result("check", code)
    assert "ex-news" in result
    assert english_in(f"<body>{result}</body>") == set()
    tab.post("solution")
    assert tab.client.missed == {}


def test_text_that_is_not_marked_is_found():
    html = (
        '<body><p title="Close">Ναι</p><b data-done="It is done.">Send</b><i lang="en">Run</i>'
        f"<p>{made_up.disguise('Marked')}</p></body>"
    )
    assert english_in(html) == {"Close", "It is done.", "Send"}


def test_a_learners_scripts_hold_no_sentences():
    english = ("editor", "playground", "teaching", "exercise-worker")
    scripts = [path for path in (ROOT / "static").glob("*.js") if not path.name.startswith(english)]
    assert len(scripts) > 5
    for script in scripts:
        code = re.sub(r"(?m)(^|\s)//.*", "", script.read_text(encoding="utf-8"))
        assert not re.findall(r"""["`][A-Z][a-z]+(?: [a-z]|[.…]["`]).*""", code), script.name
