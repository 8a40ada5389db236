import pytest

from playground.exercises.proving import Runner


@pytest.fixture(scope="session")
def runner():
    with Runner() as started:
        yield started
