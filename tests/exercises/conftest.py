import pytest

from playground.proving.exercises import Runner


@pytest.fixture(scope="session")
def runner():
    with Runner() as started:
        yield started
