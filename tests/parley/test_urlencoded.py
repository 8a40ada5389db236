import tracemalloc
from unittest.mock import patch

import pytest
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st

from parley.middleware import urlencoded
from tests.factories import client_of

PIECES = ["%", "%2", "%26", "%C3%A9", "%F0%9F%8D%9E", "%ff", "%00", "+", "&", "=", "a", "5", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.integers(3, 9))
def test_a_form_reads_as_django_reads_it_wherever_it_is_cut(pieces, size):
    body = "".join(pieces).encode()
    with patch.object(urlencoded, "SLICE", size):
        assert urlencoded.read_form(body) == QueryDict(body)


@pytest.mark.django_db
def test_a_long_form_costs_a_few_times_its_size(author):
    client, body = client_of(author), b"q=" + b"%5B" * 400_000
    client.get("/search/")
    tracemalloc.start()
    response = client.post("/search/", body, content_type="application/x-www-form-urlencoded")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert response.wsgi_request.POST["q"] == "[" * 400_000
    assert peak < 10 * len(body)
