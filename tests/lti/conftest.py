import pytest

from lti import keys
from lti.models import Key, Platform
from tests.factories import make_lesson, quiz
from tests.lti.lms import TEACHER, Lms, key_pair
from tests.lti.steps import pick


def register(lms, name):
    lms.install("http://testserver")
    lms.people["autumn"] = {"tess": TEACHER}
    Platform.objects.create(
        name=name,
        issuer=lms.url,
        client_id="parley",
        deployments="1",
        login_url=f"{lms.url}/auth",
        token_url=f"{lms.url}/token",
        keys_url=f"{lms.url}/keys",
    )
    return lms


@pytest.fixture
def new_lms(db):
    """An LMS that Parley has not heard of."""
    lms = Lms()
    Key.objects.create(private_pem=key_pair("parley")[0])
    lms.registration.set_tool_key_set({"keys": keys.public_keys()})
    yield lms
    lms.stop()


@pytest.fixture
def lms(new_lms):
    return register(new_lms, "Moodle")


@pytest.fixture
def other_lms(lms):
    other = Lms()
    yield register(other, "Canvas")
    other.stop()


@pytest.fixture
def lesson(course):
    return make_lesson(course, "Tools", quiz(2))


@pytest.fixture
def link(lms, lesson):
    """The lesson, as the teacher Tess has linked it."""
    return pick(lms, lesson=lesson.pk)
