import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from tests.factories import client_of, make_user
from tests.harness.visitor import read_fields


def open_page(administrator, user):
    """Return a function that saves the account's page, as it is now, with some fields typed."""
    client = client_of(administrator)
    address = reverse("admin:accounts_user_change", args=[user.pk])
    fields = read_fields(client.get(address).text, "#user_form")
    return lambda **typed: client.post(address, fields | typed)


@pytest.mark.django_db
def test_an_accounts_page_that_was_left_open_gives_back_no_access(administrator):
    ada = make_user("ada", is_superuser=True)
    save = open_page(administrator, ada)
    taken = {"is_superuser": False, "is_active": False, "password": "!"}
    User.objects.filter(pk=ada.pk).update(**taken, deletion_requested_at=timezone.now())

    assert save(name="Ada Example").status_code == 302

    assert User.objects.filter(name="Ada Example", **taken).get().deletion_requested_at


@pytest.mark.django_db
def test_two_administrators_who_change_one_field_are_told(administrator):
    ada = make_user("ada")
    first, second = open_page(administrator, ada), open_page(administrator, ada)
    first(name="First")
    assert "On the site this is now “First”" in second(name="Second").text
