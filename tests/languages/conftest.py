import pytest
from django.utils import translation


@pytest.fixture(autouse=True)
def _leaves_english_behind():
    yield
    assert translation.get_language() == "en"
