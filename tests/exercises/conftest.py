import pytest

from playground.exercises.proofs import Runner


@pytest.fixture(scope="session")
def runner():
    with Runner() as started:
        yield started
