from threading import Event
from time import sleep

import pytest
from django.db import connection, transaction

from accounts.models import User
from tests.factories import make_user
from tests.learning.forms import at_once

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("in_a_transaction", [True, False])
def test_transactions_that_follow_without_a_gap_let_a_waiting_writer_in(in_a_transaction):
    learner, begun = make_user("learner"), Event()
    saved = User.objects.filter(name="Saved")

    def write_on_and_on():
        for number in range(20):
            with transaction.atomic():
                if saved.exists():
                    return number
                begun.set()
                sleep(0.1)
        return 20

    def save():
        connection.ensure_connection()
        begun.wait()
        if not in_a_transaction:
            return User.objects.filter(pk=learner.pk).update(name="Saved")
        with transaction.atomic():
            return User.objects.filter(pk=learner.pk).update(name="Saved")

    went_first, _ = at_once(write_on_and_on, save)

    assert went_first < 5
