from datetime import timedelta

import pytest
from django.utils import timezone


@pytest.fixture
def client(client, learner):
    client.force_login(learner)
    return client


@pytest.fixture
def wait(monkeypatch):
    """`wait(minutes=6)` moves the server's clock on."""
    real, ahead = timezone.datetime, [timedelta()]

    class Later(real):
        @classmethod
        def now(cls, tz=None):
            return real.now(tz) + ahead[0]

    def move(**span):
        ahead[0] += timedelta(**span)

    monkeypatch.setattr(timezone, "datetime", Later)
    return move
