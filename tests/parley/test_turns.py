import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from parley import turns
from tests.harness.site import wait_until


def test_a_request_waits_for_a_place(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 60)
    started, finish = [], threading.Event()
    middleware = turns.TurnsMiddleware(lambda request: started.append(request) or finish.wait())
    with ThreadPoolExecutor(3) as pool:
        pool.map(middleware, range(3))
        wait_until(lambda: len(started) >= 2 and middleware.queue.locked())
        at_once = len(started)
        finish.set()
    assert (at_once, sorted(started)) == (2, [0, 1, 2])


def test_requests_that_are_stuck_do_not_stop_the_others():
    everyone = threading.Barrier(5, timeout=30)
    middleware = turns.TurnsMiddleware(lambda request: everyone.wait())
    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(middleware, range(5))) == [0, 1, 2, 3, 4]


def test_a_request_that_fails_gives_up_its_place():
    middleware = turns.TurnsMiddleware(lambda request: 1 / request)
    with pytest.raises(ZeroDivisionError):
        middleware(0)
    assert middleware.running == []
