import pytest

from tests.factories import client_of, give_role, make_user


@pytest.fixture
def red(course):
    return course.classes.create(name="Red", join_token="redtoken")


@pytest.fixture
def blue(course):
    return course.classes.create(name="Blue")


@pytest.fixture
def tutor(red):
    """The instructor of the class Red alone."""
    return give_role(make_user("tutor"), red.course, "instructor", red)


@pytest.fixture
def teach(instructor):
    """The course instructor's browser."""
    return client_of(instructor)
