import re
from datetime import timedelta
from itertools import product

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.utils import timezone
from django.utils.http import int_to_base36

from accounts.email_ownership import has_proven_address
from accounts.models import User
from teaching.models import Invitation
from tests.accounts.test_with_mail_and_providers import Mailbox
from tests.factories import PASSWORD, client_of, give_role, make_course, make_lesson, make_user
from tests.harness.site import free_port
from tests.teaching.school import complete, confirm, csv_rows, enrol, invite, links_on, soup_of

PEOPLE = "/teach/demo/people/"
NEW_ACCOUNT = {"name": "Ada Example", "password1": PASSWORD}


@pytest.fixture
def with_mail(settings):
    settings.MAIL_ENABLED, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"


def test_without_mail_a_sheet_and_a_csv_hold_links_that_work_once(red, tutor, mailoutbox):
    teach = client_of(tutor)
    links = links_on(invite(teach, red, "=Ada, ada@example.com\nbo@example.com"))
    assert "already matches" in invite(teach, red, "bo@example.com").text
    rows = csv_rows(teach.get(f"/teach/demo/classes/{red.pk}/invitations.csv"))
    assert [(row["name"], row["link"]) for row in rows] == [("", links[0]), ("'=Ada", links[1])]

    browser = Client()
    assert "too short" in browser.post(links[1], {"password1": "x"}).text
    assert browser.post(links[1], NEW_ACCOUNT).url == "/courses/demo/"

    ada = User.objects.get(email="ada@example.com")
    assert (ada.name, ada.invited_by, ada.roles.get().course_class) == ("Ada Example", tutor, red)
    assert browser.get("/me/").status_code == 200
    assert not has_proven_address(ada)
    assert Client().post(links[1], NEW_ACCOUNT).status_code == 404
    assert not mailoutbox


def test_a_revoked_or_expired_link_does_nothing_and_can_be_made_again(red, teach, client):
    revoked, expired = links_on(invite(teach, red, "a@example.com\nb@example.com"))
    teach.post(f"/teach/demo/classes/{red.pk}/invitations/", {"revoke": red.invitations.first().pk})
    red.invitations.update(created_at=timezone.now() - timedelta(days=31))

    assert [client.post(link, NEW_ACCOUNT).status_code for link in (revoked, expired)] == [404, 404]
    [again] = links_on(invite(teach, red, "b@example.com"))
    assert client.get(again).status_code == 200


def test_an_account_with_the_same_address_gains_nothing_and_loses_nothing(red, teach, client):
    squatter = make_user("ada")
    [link] = links_on(invite(teach, red))
    assert not squatter.roles.exists()

    assert "Sign in to accept" in client.post(link, {"password1": "another good password"}).text
    assert User.objects.get(pk=squatter.pk).check_password(PASSWORD)

    owner = make_user("ada.elsewhere")
    client_of(owner).post(link)
    assert [role.user for role in red.roles.all()] == [owner]


def test_an_instructor_who_opens_a_learners_link_does_not_use_it_up(red, teach):
    [link] = links_on(invite(teach, red))

    assert "still works for ada@example.com" in teach.post(link).text
    assert red.invitations.exists()


@pytest.mark.usefixtures("with_mail")
def test_a_mailed_link_is_shown_to_nobody_and_proves_the_address(red, teach, client, mailoutbox):
    sheet = invite(teach, red)
    [message] = mailoutbox

    assert "1 invitation mailed" in sheet.text
    assert not links_on(sheet)
    assert csv_rows(teach.get(f"/teach/demo/classes/{red.pk}/invitations.csv"))[0]["link"] == ""
    assert message.to == ["ada@example.com"]
    assert client.post(re.search(r"http\S+", message.body)[0], NEW_ACCOUNT).url == "/courses/demo/"
    assert has_proven_address(User.objects.get(email="ada@example.com"))


@pytest.mark.usefixtures("with_mail")
def test_an_invitation_shows_the_sites_logo(red, teach, settings, mailoutbox):
    settings.SITE_LOGO_URL = "/logo"
    invite(teach, red)
    assert '<img src="http://testserver/logo"' in mailoutbox[0].alternatives[0].content


@pytest.mark.usefixtures("with_mail")
def test_when_mail_fails_the_link_is_shown_and_proves_nothing(
    red, teach, client, settings, mailoutbox
):
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    sheet = invite(teach, red)
    assert "1 could not be mailed" in sheet.text
    settings.EMAIL_BACKEND = working

    client.post(links_on(sheet)[0], NEW_ACCOUNT)

    assert not has_proven_address(User.objects.get(email="ada@example.com"))
    assert client.get("/me/").status_code == 200


@pytest.mark.usefixtures("with_mail")
def test_an_address_that_the_mail_server_refuses_does_not_hold_up_the_rest(red, teach, settings):
    mailbox = Mailbox()
    smtp = Controller(mailbox, hostname="127.0.0.1", port=free_port())
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = smtp.hostname, smtp.port
    smtp.start()
    try:
        sheet = invite(teach, red, "ada@example.com\nrefused@example.com\nZoë, zoe@example.com")
    finally:
        smtp.stop()

    assert [message["To"] for message in mailbox] == ["ada@example.com", "zoe@example.com"]
    assert "2 invitations mailed" in sheet.text
    [handed_over] = links_on(sheet)
    assert "refused@example.com" in Client().get(handed_over).text
    joined = Client().post(mailbox.link_to("zoe@example.com"), NEW_ACCOUNT, follow=True)
    assert "You are in Red." in joined.text
    assert red.roles.get().user.email == "zoe@example.com"


def test_instructors_name_instructors_and_authors_name_authors(red, teach, author, learner):
    write = client_of(author)
    enrol(red, "pupil")
    for client, role in (teach, "author"), (write, "instructor"), (write, red.pk):
        assert "valid choice" in client.post(PEOPLE, {"email": "x@example.com", "role": role}).text

    for client, role in (teach, red.pk), (write, "author"):
        page = client.post(PEOPLE, {"email": "New@example.com", "role": role}, follow=True)
        [link] = links_on(page)
        assert client_of(learner).post(link, follow=True).status_code == 200

    assert set(learner.roles.values_list("kind", "course_class")) == {
        ("instructor", red.pk),
        ("author", None),
    }
    assert not re.search("pupil|Red|instructor@", write.get(PEOPLE).text)


def test_a_removed_instructor_has_no_way_back_in(course, teach, instructor, author):
    leaver = give_role(make_user("leaver"), course, "instructor")
    browser = client_of(leaver)
    spare = {"email": "spare@example.com", "role": "instructor"}
    [link] = links_on(browser.post(PEOPLE, spare, follow=True))

    confirm(teach, teach.post(f"{PEOPLE}remove/", {"role": leaver.roles.get().pk}))
    own = teach.post(f"{PEOPLE}remove/", {"role": instructor.roles.get().pk}, follow=True)
    assert "Ask another instructor" in own.text
    assert teach.post(f"{PEOPLE}remove/", {"role": author.roles.get().pk}).status_code == 404

    assert {role.user for role in course.roles.all()} == {instructor, author}
    assert browser.post(link).status_code == browser.get("/teach/demo/").status_code == 404
    assert not Invitation.objects.exists()


def test_a_link_to_a_staff_role_is_shown_to_its_maker_alone(course, teach, instructor):
    """Or a colleague could keep it, to come back with after being removed."""
    colleague = client_of(give_role(make_user("colleague"), course, "instructor"))

    assert links_on(
        teach.post(PEOPLE, {"email": "x@example.com", "role": "instructor"}, follow=True)
    )

    assert "x@example.com" in colleague.get(PEOPLE).text
    assert not links_on(colleague.get(PEOPLE))


def make_reset_link(instructor, learner):
    response = client_of(instructor).post(f"/teach/demo/learners/{learner.pk}/reset/")
    box = soup_of(response).select_one("[aria-label='Reset link']")
    return box["value"] if box else response.status_code


def sets_password(link, user):
    browser, password = Client(), "a brand new password"
    form_address = browser.get(link).get("Location", link)
    browser.post(form_address, {"password1": password, "password2": password})
    return User.objects.get(pk=user.pk).check_password(password)


def test_an_instructor_hands_their_own_invitee_a_reset_link(red, tutor, instructor, administrator):
    ada, joined = enrol(red, "ada", invited_by=tutor), enrol(red, "joined")

    assert make_reset_link(instructor, ada) == make_reset_link(tutor, joined) == 403
    assert sets_password(make_reset_link(tutor, ada), ada)
    assert sets_password(make_reset_link(administrator, joined), joined)


def join_another_class(user):
    other = make_course("other")
    give_role(user, other, "learner", other.classes.create(name="Other"))


def test_an_invitee_whose_only_class_is_in_another_course_gets_no_reset_link(course, instructor):
    ada = make_user("ada", invited_by=instructor)
    complete(ada, make_lesson(course))
    join_another_class(ada)

    assert make_reset_link(instructor, ada) == 403


@pytest.mark.parametrize(
    "become_more",
    [
        join_another_class,
        lambda user: give_role(user, make_course("other"), "author"),
        lambda user: User.objects.filter(pk=user.pk).update(is_superuser=True),
        lambda user: user.emailaddress_set.update(verified=True),
        lambda user: user.socialaccount_set.create(provider="github", uid="1"),
    ],
    ids=["class", "role", "administrator", "proven address", "linked sign-in"],
)
def test_no_reset_link_old_or_new_opens_an_account_that_is_more_than_an_invitee(
    red, tutor, become_more
):
    ada = enrol(red, "ada", invited_by=tutor)
    earlier = make_reset_link(tutor, ada)

    become_more(ada)

    assert make_reset_link(tutor, ada) in (403, 404)
    assert not sets_password(earlier, ada)


def remove_under_people(maker, administrator):
    client = client_of(administrator)
    confirm(client, client.post(f"{PEOPLE}remove/", {"role": maker.roles.get().pk}), replace="")


def remove_and_name_again(maker, administrator):
    role = maker.roles.get()
    remove_under_people(maker, administrator)
    give_role(maker, role.course, role.kind, role.course_class)


def change(**fields):
    return lambda maker, _: User.objects.filter(pk=maker.pk).update(**fields)


def delete_the_account(maker, _):
    User.objects.get(pk=maker.pk).delete()


@pytest.mark.parametrize(
    ("kind", "lose_it"),
    [
        *product(
            ["class", "course"],
            [
                remove_under_people,
                remove_and_name_again,
                change(is_active=False),
                delete_the_account,
            ],
        ),
        *product(
            ["site"], [change(is_superuser=False), change(is_active=False), delete_the_account]
        ),
    ],
)
def test_every_link_ends_with_its_makers_role(course, blue, teach, administrator, kind, lose_it):
    maker = make_user("maker", is_superuser=kind == "site")
    if kind != "site":
        give_role(maker, course, "instructor", blue if kind == "class" else None)
    browser, class_page = client_of(maker), f"/teach/demo/classes/{blue.pk}/"
    page = browser.post(f"{class_page}join-link/", follow=True)
    links = [soup_of(page).select_one("[aria-label='Join link']")["value"]]
    links += links_on(invite(browser, blue))
    if kind != "class":
        browser.post(PEOPLE, {"email": "x@example.com", "role": "instructor"})
        links += links_on(
            browser.post(PEOPLE, {"email": "y@example.com", "role": blue.pk}, follow=True)
        )
    bo = enrol(blue, "bo", invited_by=maker)
    reset = make_reset_link(maker, bo)
    [colleagues] = set(links_on(invite(teach, blue, "cy@example.com"))) - set(links)
    assert {Client().get(link).status_code for link in links} == {200}
    assert "Choose a password" in Client().get(reset, follow=True).text

    lose_it(maker, administrator)

    assert {client_of(bo).post(link).status_code for link in links} == {404}
    assert not sets_password(reset, bo)
    assert "Make a join link" in teach.get(class_page).text
    assert links_on(teach.get(f"{class_page}invitations/")) == [colleagues]
    assert len(links_on(invite(teach, blue))) == 2


def test_removing_staff_asks_first_and_names_what_ends(red, blue, teach, tutor):
    give_role(tutor, red.course, "instructor", blue)
    [kept] = links_on(invite(client_of(tutor), red))
    client_of(tutor).post(f"/teach/demo/classes/{blue.pk}/join-link/")
    question = teach.post(f"{PEOPLE}remove/", {"role": blue.roles.get().pk})
    assert "The join link of Blue" in question.text
    invite(client_of(tutor), blue)

    again = confirm(teach, question)

    assert "1 open invitation" in again.text
    assert tutor.roles.count() == Invitation.objects.count() == 2
    confirm(teach, again)
    assert tutor.roles.count() == Invitation.objects.count() == 1
    assert Client().get(kept).status_code == 200


def test_a_colleagues_links_that_a_removed_instructor_saw_are_replaced(
    red, blue, teach, tutor, django_capture_on_commit_callbacks
):
    [unseen] = links_on(invite(teach, blue, "bo@example.com"))
    invite(teach, red)
    sheet = f"/teach/demo/classes/{red.pk}/invitations/"
    copied = [*links_on(client_of(tutor).get(sheet)), "/teach/~join/redtoken/"]
    question = teach.post(f"{PEOPLE}remove/", {"role": tutor.roles.get().pk})

    with django_capture_on_commit_callbacks(execute=True):
        confirm(teach, question)

    assert [client_of(tutor).post(link).status_code for link in copied] == [404, 404]
    assert "1 open invitation" in question.text
    assert "The join link of Red" in question.text
    red.refresh_from_db()
    for link in unseen, *links_on(teach.get(sheet)), f"/teach/~join/{red.join_token}/":
        assert Client().get(link).status_code == 200
    assert Invitation.objects.count() == 2


def test_an_authors_link_ends_with_that_role_and_not_with_another(course, author, administrator):
    give_role(author, course, "instructor")
    page = client_of(author).post(PEOPLE, {"email": "x@example.com", "role": "author"}, follow=True)
    [link], client = links_on(page), client_of(administrator)

    for kind, status in ("instructor", 200), ("author", 404):
        confirm(client, client.post(f"{PEOPLE}remove/", {"role": author.roles.get(kind=kind).pk}))
        assert Client().get(link).status_code == status


def test_a_reset_form_that_is_already_open_ends_with_its_makers_role(red, tutor, client):
    ada = enrol(red, "ada", invited_by=tutor)
    form_address = client.get(make_reset_link(tutor, ada)).url

    tutor.roles.all().delete()

    client.post(form_address, {"password1": "a brand new one", "password2": "a brand new one"})
    assert User.objects.get(pk=ada.pk).check_password(PASSWORD)


def test_a_reset_link_cannot_shed_or_swap_its_maker(red, tutor, administrator):
    ada = enrol(red, "ada", invited_by=tutor)
    start = make_reset_link(tutor, ada).rpartition("-")[0]

    for end in "", "-" + int_to_base36(administrator.pk), "-!", "-" + "z" * 13:
        assert not sets_password(f"{start}{end}/", ada)


def test_a_reset_link_ends_when_the_learner_leaves_its_makers_class(red, blue, tutor):
    ada = enrol(red, "ada", invited_by=tutor)
    link = make_reset_link(tutor, ada)

    ada.roles.update(course_class=blue)

    assert not sets_password(link, ada)


def test_an_archived_course_takes_no_learners_until_it_is_restored(course, red, teach, client):
    links = ["/teach/~join/redtoken/", *links_on(invite(teach, red))]

    for archived, status in (True, 404), (False, 200):
        course.archived = archived
        course.save()
        assert [client.get(link).status_code for link in links] == [status, status]


def test_nobody_revokes_an_invitation_that_is_not_theirs_to_manage(red, blue, teach, tutor, author):
    invite(teach, blue)
    teach.post(PEOPLE, {"email": "colleague@example.com", "role": "instructor"})
    both = {"revoke": list(Invitation.objects.values_list("pk", flat=True))}

    client_of(tutor).post(f"/teach/demo/classes/{red.pk}/invitations/", both)
    client_of(author).post(f"{PEOPLE}remove/", both)

    assert Invitation.objects.count() == 2
