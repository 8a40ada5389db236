"""The links that someone still knows when their access is taken away."""

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import User
from teaching.classes.join_links import make_join_link, revoke_join_link, working_token
from tests.factories import PASSWORD, client_of, give_role, make_user
from tests.teaching.school import confirm, enrol, invite, links_on, soup_of

JOIN = "/teach/~join/redtoken/"


def works(link):
    return Client().get(link).status_code == 200


@pytest.fixture
def edit_account(administrator, django_capture_on_commit_callbacks):
    def edit(user, *unticked, **ticked):
        client, address = client_of(administrator), f"/admin/accounts/user/{user.pk}/change/"
        boxes = soup_of(client.get(address)).select("#user_form input[name]:not([type=submit])")
        sent = [box for box in boxes if box["type"] != "checkbox" or box.has_attr("checked")]
        fields = {
            box["name"]: box.get("value", "on" if box.has_attr("checked") else "") for box in sent
        }
        fields = {name: value for name, value in fields.items() if name not in unticked}
        with django_capture_on_commit_callbacks(execute=True):
            assert client.post(address, fields | ticked).status_code == 302

    return edit


@pytest.mark.parametrize(("answer", "status"), [({}, 404), ({"replace": ""}, 302)])
def test_a_removed_learner_cannot_rejoin_with_a_new_account(red, tutor, answer, status):
    teach, ada = client_of(tutor), enrol(red, "ada")
    question = teach.post(
        f"/teach/demo/classes/{red.pk}/members/", {"learner": ada.pk, "remove": ""}
    )

    confirm(teach, question, **answer)

    assert client_of(make_user("ada2")).post(JOIN).status_code == status
    red.refresh_from_db()
    assert works(f"/teach/~join/{red.join_token}/")
    assert client_of(ada).post(f"/teach/~join/{red.join_token}/").status_code == 403


def test_removing_a_learner_gives_no_link_to_a_class_without_one(blue, teach):
    ticked = {"learner": enrol(blue, "ada").pk, "remove": ""}

    confirm(teach, teach.post(f"/teach/demo/classes/{blue.pk}/members/", ticked), replace="on")

    blue.refresh_from_db()
    assert (blue.roles.count(), blue.join_token) == (0, "")


@pytest.mark.parametrize(
    ("who", "unticked", "left"),
    [
        ("learner", ["is_active"], [False, True, True]),
        ("tutor", ["is_active"], [False, False, True]),
        ("instructor", ["is_active"], [False, False, False]),
        ("administrator", ["is_active"], [False, False, False]),
        ("administrator", ["is_superuser"], [True, True, False]),
        ("instructor", ["is_active", "replace_links"], [True, True, True]),
        ("instructor", [], [True, True, True]),
    ],
)
def test_turning_an_account_off_replaces_the_links_that_it_knew(
    course, red, blue, teach, edit_account, who, unticked, left
):
    user = make_user("leaver", is_superuser=who == "administrator")
    kind = "learner" if who == "learner" else "instructor"
    give_role(user, course, kind, None if who == "instructor" else red)
    links = [JOIN, *links_on(invite(teach, red)), *links_on(invite(teach, blue))]

    edit_account(user, *unticked)

    assert list(map(works, links)) == left
    red.refresh_from_db()
    sheets = [teach.get(f"/teach/demo/classes/{each.pk}/invitations/") for each in (red, blue)]
    assert [works(link) for sheet in sheets for link in links_on(sheet)] == [True, True]
    assert works(f"/teach/~join/{red.join_token}/")


def test_turning_an_account_on_again_revives_no_link(red, blue, teach, tutor, edit_account):
    [made] = links_on(invite(client_of(tutor), red))
    [received] = links_on(invite(teach, blue, tutor.email))

    edit_account(tutor, "is_active", "replace_links")
    edit_account(tutor, is_active="on")

    assert not works(made)
    assert not works(received)


@pytest.fixture
def delete_account(administrator, django_capture_on_commit_callbacks):
    def delete(user, way):
        User.objects.filter(pk=user.pk).update(deletion_requested_at=timezone.now())
        ticked = {"action": "delete_selected", "_selected_action": user.pk}
        who, address, fields = {
            "by its owner": (user, "/me/delete/", {"password": PASSWORD}),
            "on request": (administrator, f"/me/deletions/{user.pk}/", {}),
            "on its page": (administrator, f"/admin/accounts/user/{user.pk}/delete/", {}),
            "from the list": (administrator, "/admin/accounts/user/", ticked),
        }[way]
        with django_capture_on_commit_callbacks(execute=True):
            client_of(who).post(address, fields | {"post": "yes"})
        assert not User.objects.filter(pk=user.pk).exists()

    return delete


@pytest.mark.parametrize(
    ("who", "way", "left"),
    [
        ("learner", "on request", [False, True, True]),
        ("guest", "by its owner", [True, True, True]),
        ("tutor", "by its owner", [False, False, True]),
        ("instructor", "from the list", [False, False, False]),
        ("administrator", "on its page", [False, False, False]),
    ],
)
def test_deleting_an_account_replaces_the_links_that_it_knew(
    course, red, blue, teach, delete_account, who, way, left
):
    user = make_user("leaver", is_superuser=who == "administrator")
    kind = who if who in ("learner", "guest") else "instructor"
    give_role(user, course, kind, None if who == "instructor" else red)
    links = [JOIN, *links_on(invite(teach, red)), *links_on(invite(teach, blue))]

    delete_account(user, way)

    assert list(map(works, links)) == left
    red.refresh_from_db()
    sheets = [teach.get(f"/teach/demo/classes/{each.pk}/invitations/") for each in (red, blue)]
    assert [works(link) for sheet in sheets for link in links_on(sheet)] == [True, True]
    assert works(f"/teach/~join/{red.join_token}/")


def test_deleting_an_account_leaves_no_link_of_its_own_making(red, tutor, delete_account):
    revoke_join_link(red)
    make_join_link(red, tutor)

    delete_account(tutor, "by its owner")

    red.refresh_from_db()
    assert working_token(red) == ""


def test_deleting_an_account_that_is_turned_off_replaces_nothing_again(tutor, delete_account):
    User.objects.filter(pk=tutor.pk).update(is_active=False)

    delete_account(tutor, "on its page")

    assert works(JOIN)
