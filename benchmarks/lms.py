"""Launches from the LMS that the tests use. Only Parley's answers are timed."""

from contextlib import ExitStack
from statistics import median
from urllib.parse import parse_qsl, urlsplit

from tests.harness.visitor import Visitor, read_fields
from tests.lti.lms import LEARNER, TEACHER, Lms

REGISTER = """
from lti.models import Platform
Platform.objects.create(
    name="Bench", issuer="{url}", client_id="parley", deployments="1",
    login_url="{url}/auth", token_url="{url}/token", keys_url="{url}/keys",
)
"""
LEARNERS = [f"learner{number}" for number in range(20)]


def _launch(browser, lms, who, link, role):
    """Return the page that they land on, and the seconds that it took."""
    login = browser.get(lms.login_url(who, link, roles=[role]), follow_redirects=False)
    form = lms.launch_form(dict(parse_qsl(urlsplit(login.headers["Location"]).query)))
    page = browser.post("/lti/launch/", data=form).raise_for_status()
    return page, sum(reply.elapsed.total_seconds() for reply in [login, *page.history, page])


def _link_the_course(site, lms):
    with Visitor(site.url) as teacher:
        picker, _ = _launch(teacher, lms, "tess", None, TEACHER)
        fields = read_fields(picker.text, "form:has([value=bench])")
        picked = teacher.post(picker.url, data=fields)
    token = read_fields(picked.text, "form:has([name=JWT])")["JWT"][0]
    return lms.accept("autumn", {"JWT": token})


def lms_launch(stage):
    with ExitStack() as stack:
        lms = Lms()
        stack.callback(lms.stop)
        lms.install(stage.site.url)
        lms.people["autumn"] = {"tess": TEACHER} | dict.fromkeys(LEARNERS, LEARNER)
        stage.site.run("shell", "-c", REGISTER.format(url=lms.url))
        link = _link_the_course(stage.site, lms)
        for visit in "first", "later":
            times = []
            for who in LEARNERS:
                with Visitor(stage.site.url) as browser:
                    page, seconds = _launch(browser, lms, who, link, LEARNER)
                assert page.url.path == "/courses/bench/", page.url
                times.append(seconds)
            name = f"A learner's {visit} launch from an LMS, up to the course page"
            yield name, f"{median(times) * 1e3:.0f} ms", "", True
