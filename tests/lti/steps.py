"""What people do in an LMS, with Django's test client as their browser."""

from urllib.parse import parse_qsl, urlsplit

from django.test import Client

from lti.models import Identity, Link
from lti.tasks import sync_with_lms
from tests.lti.lms import LEARNER, TEACHER
from tests.teaching.school import press, soup_of


def log_in(client, lms, who, link, **about):
    """Return the form that the LMS would post to Parley."""
    response = client.get(lms.login_url(who, link, **about))
    return lms.launch_form(dict(parse_qsl(urlsplit(response["Location"]).query)))


def launch(lms, who, link, client=None, **about):
    """Return the page that they land on. Its `client` is their browser."""
    client = client or Client()
    return client.post("/lti/launch/", log_in(client, lms, who, link, **about), follow=True)


def enrol(lms, who, link, course="autumn", **about):
    lms.people.setdefault(course, {})[who] = LEARNER
    return launch(lms, who, link, course=course, **about)


def pick(lms, slug="demo", course="autumn", title="", answer="", **chosen):
    """`answer` is the button to press if Parley asks which activity this is."""
    picker = launch(lms, "tess", None, roles=[TEACHER], course=course, title=title)
    picked = picker.client.post(path_of(picker), {"course": slug, **chosen})
    if answer:
        picked = press(picker.client, picked, answer)
    return lms.accept(course, {"JWT": soup_of(picked).select_one("[name=JWT]")["value"]})


def path_of(response):
    return response.request["PATH_INFO"]


def account_of(who):
    return Identity.objects.get(subject=who).user


def sync(*, an_hour_later=False):
    if an_hour_later:
        Link.objects.all().hurry(lists=True)
    sync_with_lms()


def roles_in(name="Autumn"):
    roles = Link.objects.get(course_class__name=name).course_class.roles.all()
    return {Identity.objects.get(user=role.user).subject: role.kind for role in roles}
