"""Checking a roster, confirming it, and sending it again."""

from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from courses.models import Role
from teaching.rosters import changes
from teaching.rosters.people import MAX_PEOPLE
from tests.factories import PASSWORD, client_of, make_user
from tests.formats.workbooks import ods, xlsx
from tests.teaching.school import confirm, enrol, invite, links_on, press, soup_of, table
from tests.teaching.test_rosters import CASES

HEADER = "name,email,student id\n"
ROWS = [["First name", "Last name", "ID number", "Email address"], ["Zoë", "S", "007", "z@a.org"]]


@pytest.fixture
def upload(red, teach):
    def post(name, data):
        file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        return teach.post(f"/teach/demo/classes/{red.pk}/roster/", {"file": file})

    return post


def invited(course_class):
    return list(course_class.invitations.values_list("name", "email", "student_id"))


def test_a_canvas_gradebook_is_shown_then_invited_and_its_ids_are_kept(red, teach, upload):
    preview = upload("grades.csv", (CASES / "canvas-gradebook.csv").read_bytes())

    assert table(soup_of(preview), "#p-people") == [
        ["4", "Example, Ada", "ada@example.org", "s1", "Gets an invitation."],
        ["5", "Sample, Bo", "bo@example.org", "s2", "Gets an invitation."],
    ]
    assert [row[0] for row in table(soup_of(preview), "#p-left-out")] == ["2", "3", "6"]
    assert not invited(red)

    links = links_on(confirm(teach, preview))
    confirm(teach, preview)
    assert len(invited(red)) == 2
    Client().post(links[0], {"name": "Ada", "password1": PASSWORD})
    assert "Id s1" in teach.get(f"/teach/demo/classes/{red.pk}/").text
    assert "Id s1" in teach.get(f"/teach/demo/learners/{red.roles.get().user_id}/").text


FILES = {
    "list.xlsx": xlsx(ROWS),
    "list.ods": ods(ROWS),
    "list.txt": "\r\n".join(map("\t".join, ROWS)).encode("utf-16"),
    "list.csv": "\r\n".join(map(";".join, ROWS)).encode("cp1252"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_invites_the_same(red, teach, upload, name):
    confirm(teach, upload(name, FILES[name]))

    assert invited(red) == [("Zoë S", "z@a.org", "007")]


def test_another_column_is_shown_before_anyone_is_invited_from_it(red, teach, upload):
    preview = upload("list.csv", "Name,Email,School email\nAda,home@a.org,school@a.org")
    assert "Several columns hold addresses" in preview.text

    again = confirm(teach, preview, email_column="2", name_column="")

    assert not invited(red)
    confirm(teach, again)
    assert invited(red) == [("", "school@a.org", "")]


def test_a_pasted_list_is_corrected_on_the_page_that_shows_its_fault(red, teach):
    preview = teach.post(f"/teach/demo/classes/{red.pk}/roster/", {"text": "Ada,ada@a"})
    assert soup_of(preview).textarea.text.strip() == "Ada,ada@a"

    confirm(teach, press(teach, preview, "Read it again", text="7,Ada,ada@a.org"))

    assert invited(red) == [("Ada", "ada@a.org", "7")]


def test_another_sheet_or_alphabet_can_be_chosen(red, teach, upload):
    preview = upload("list.xlsx", xlsx([["Notes"]], Spring=ROWS))
    assert "Nobody was found" in preview.text
    confirm(teach, press(teach, preview, "Read it again", sheet="Spring"))

    preview = upload("list.csv", "Łukasz Żółć,l@a.org".encode("cp1250"))
    confirm(teach, press(teach, preview, "Read it again", encoding="cp1250"))

    assert {name for name, _, _ in invited(red)} == {"Zoë S", "Łukasz Żółć"}


def test_a_corrected_list_corrects_names_ids_and_addresses(red, teach, upload):
    ann = enrol(red, "ann")
    first = "Ad,ada@a.org,1\nBo,typo@a.org,2\nCy,cy@a.org,3\nDi,oops@a.org,"
    ada, bo, cy, di = links_on(invite(teach, red, HEADER + first))

    second = "Ada,ada@a.org,01\nBob,bo@a.org,2\nDi,di@a.org,4\nAnnie,ann@example.com,5"
    preview = upload("list.csv", HEADER + second)
    assert "Name changes from Ad." in preview.text
    confirm(teach, preview)

    assert invited(red) == [
        ("Ada", "ada@a.org", "01"),
        ("Bob", "bo@a.org", "2"),
        ("Cy", "cy@a.org", "3"),
        ("Di", "di@a.org", "4"),
    ]
    assert [Client().get(link).status_code for link in (ada, bo, cy, di)] == [200, 404, 200, 404]
    assert ann.roles.values_list("user__name", "student_id").get() == ("Ann", "5")

    confirm(teach, upload("list.csv", "ada@a.org"), revoke_unlisted="on")
    assert invited(red) == [("Ada", "ada@a.org", "01")]


def test_a_namesake_takes_nobodys_invitation(red, teach, upload):
    invite(teach, red, HEADER + "Ada,one@a.org,1")

    invite(teach, red, HEADER + "Ada,two@a.org,2")
    confirm(teach, upload("list.csv", "Ada,three@a.org"), revoke_replaced="")

    assert len(invited(red)) == 3


def test_a_stale_preview_revokes_no_invitation_that_it_did_not_show(red, teach, tutor, upload):
    invite(teach, red, "old@a.org")
    preview = upload("list.csv", "new@a.org")
    invite(client_of(tutor), red, "colleagues@a.org")

    assert "Nothing is done yet" in confirm(teach, preview, revoke_unlisted="on").text
    assert [email for _, email, _ in invited(red)] == ["colleagues@a.org", "old@a.org"]


def test_whoever_joined_under_another_address_is_known_by_their_id(red, teach, upload):
    [link] = links_on(invite(teach, red, HEADER + "Ada,ada@a.org,1"))
    client_of(make_user("home")).post(link)

    preview = upload("list.csv", HEADER + "Ada,ada@a.org,1")

    assert "Already in the class, as home@example.com" in preview.text


@pytest.mark.parametrize(("proven", "student_id"), [(True, "1"), (False, "")])
def test_the_join_link_gives_the_rosters_id_to_a_proven_address(red, teach, proven, student_id):
    invite(teach, red, HEADER + "Ada,ada@example.com,1")
    ada = make_user("ada")
    ada.emailaddress_set.create(email=ada.email, verified=proven)

    client_of(ada).post("/teach/~join/redtoken/")

    assert Role.objects.get(user=ada).student_id == student_id


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list.csv", b"a" * 1_000_001, "list.csv is larger than 1 MB"),
        ("list.csv", "Ada\nZoë", "list.csv has no email address"),
        ("list.xlsx", "ada@example.org", "list.xlsx: This is not a spreadsheet"),
        ("list.csv", "a@a.org\n" * (MAX_PEOPLE + 1), "at most 5,000 people"),
        ("list.csv", "a@a.org," * 1900 + "\n" + "b@a.org\n" * 4000, "at most 5,000 people"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_used_says_why(upload, name, content, message):
    assert message in upload(name, content).text


def test_a_long_list_takes_no_more_queries_to_check(upload, django_assert_max_num_queries):
    with django_assert_max_num_queries(20):
        upload("list.csv", "\n".join(f"N,{n}@a.org" for n in range(300)))


def test_a_long_roster_is_written_in_turns_and_can_be_sent_again(red, teach, monkeypatch):
    monkeypatch.setattr("courses.pacing.TARGET", 0)  # the smallest batches
    text = "\n".join(f"p{number}@example.com" for number in range(250))
    with monkeypatch.context() as patch:
        patch.setattr(changes, "lock_course", Mock(side_effect=[None, OSError]))
        with pytest.raises(OSError):  # noqa: PT011
            invite(teach, red, text)
    first = set(red.invitations.values_list("token", flat=True))

    assert "150 invitations made" in invite(teach, red, text).text
    assert len(first) == red.invitations.filter(token__in=first).count() == 100
