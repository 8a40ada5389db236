import pytest

from lti import keys
from lti.models import Key, Platform
from tests.factories import make_lesson, quiz
from tests.lti.lms import TEACHER, Lms, key_pair
from tests.lti.steps import pick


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
    new_lms.install("http://testserver")
    new_lms.people["autumn"] = {"tess": TEACHER}
    Platform.objects.create(
        name="Moodle",
        issuer=new_lms.url,
        client_id="parley",
        deployments="1",
        login_url=f"{new_lms.url}/auth",
        token_url=f"{new_lms.url}/token",
        keys_url=f"{new_lms.url}/keys",
    )
    return new_lms


@pytest.fixture
def lesson(course):
    return make_lesson(course, "Tools", quiz(2))


@pytest.fixture
def link(lms, lesson):
    """The lesson, as the teacher Tess has linked it."""
    return pick(lms, lesson=lesson.pk)
