import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from courses.assets import store_asset
from learning import assets
from tests.factories import client_of

DATA = bytes(range(251)) * 5000
URL = "/courses/demo/-/files/film.mp4"


@pytest.fixture(params=[1000, len(DATA)], ids=["small", "large"])
def data(request, course):
    store_asset(course, "film.mp4", DATA[: request.param])
    return DATA[: request.param]


@pytest.fixture
def fetch(author):
    client = client_of(author)

    def fetch(**headers):
        response = client.get(URL, headers={"Accept-Encoding": "gzip", **headers})
        response.body = response.getvalue()
        return response

    return fetch


def test_a_file_comes_whole_and_as_it_is(data, fetch):
    response = fetch()
    assert (response.status_code, response.body) == (200, data)
    assert (response["Content-Type"], response["Accept-Ranges"]) == ("video/mp4", "bytes")
    assert int(response["Content-Length"]) == len(data)
    assert fetch(If_None_Match=response["ETag"]).status_code == 304


def test_any_range_gives_those_bytes(data, fetch):
    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(data) - 1), st.integers(1, 2 * len(data)))
    def check(first, count):
        response = fetch(Range=f"bytes={first}-{first + count - 1}")
        part = data[first : first + count]
        assert (response.status_code, response.body) == (206, part)
        assert response["Content-Range"] == f"bytes {first}-{first + len(part) - 1}/{len(data)}"
        assert fetch(Range=f"bytes={first}-").body == data[first:]
        assert fetch(Range=f"bytes=-{count}").body == data[-count:]

    check()


def test_a_range_past_the_end_is_refused_and_an_odd_or_stale_one_ignored(data, fetch):
    refused = fetch(Range=f"bytes={len(data)}-")
    assert (refused.status_code, refused["Content-Range"]) == (416, f"bytes */{len(data)}")
    for odd in ("bytes=0-1,5-6", "bytes=-", "pages=1-2", f"bytes={'9' * 5000}-"):
        assert fetch(Range=odd).body == data
    assert fetch(Range="bytes=5-", If_Range='"an older one"').body == data
    assert fetch(Range="bytes=5-", If_Range=fetch()["ETag"]).body == data[5:]


def test_a_copy_follows_its_asset_and_is_made_again_once_it_has_gone(course, fetch, settings):
    store_asset(course, "film.mp4", DATA)
    fetch()
    asset = store_asset(course, "film.mp4", DATA[1:])
    assert fetch().body == DATA[1:]
    copy = settings.DATA_DIR / "downloads" / asset.digest
    assets.remove_old_copies()
    os.utime(copy, (0, 0))
    assets.remove_old_copies()
    assert not copy.exists()
    assert fetch().body == DATA[1:]
