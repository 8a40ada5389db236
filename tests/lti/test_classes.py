"""Linking, roles and the roster."""

from datetime import timedelta

import jwt
from django.utils import timezone

from courses.models import Course, Role
from lti.models import Link, Member, Platform
from lti.schemas import DEEP_LINKING, TEST_USER
from teaching.classes.join_links import working_token
from teaching.cohorts import Cohort
from tests.factories import client_of, give_role, make_course, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of
from tests.lti.lms import LEARNER, LIS, TEACHER
from tests.lti.steps import account_of, enrol, launch, path_of, pick, roles_in, sync
from tests.teaching.school import press, score, soup_of


def test_a_link_opens_its_course_module_or_lesson(lms, course, lesson):
    module = course.modules.create(title="More", position=1)
    make_lesson(course, "Prompts", module=module)
    make_lesson(course, "Roots", quiz(1), module=module)

    links = [pick(lms), pick(lms, module=module.pk), pick(lms, lesson=lesson.pk)]
    sync()

    assert [link["title"] for link in links] == ["Demo", "More", "Tools"]
    landed = [path_of(launch(lms, "ada", link)) for link in links]
    assert landed == ["/courses/demo/", "/courses/demo/prompts/", "/courses/demo/tools/"]
    assert set(lms.gradebook()) == {"Demo", "Roots", "Tools"}
    assert roles_in("Autumn") == {"tess": "instructor", "ada": "learner"}


def test_the_answer_to_a_pick_carries_the_platforms_data(lms, lesson):
    picker = launch(lms, "tess", None, roles=[TEACHER])

    form = soup_of(picker.client.post(path_of(picker), {"course": "demo"})).form

    claims = jwt.decode(form.input["value"], options={"verify_signature": False})
    assert form["action"] == f"{lms.url}/autumn/picked"
    assert (claims["iss"], claims["aud"]) == ("parley", lms.url)
    assert claims[f"{DEEP_LINKING}data"] == "opaque"


def test_a_learner_cannot_pick_nor_use_a_teachers_picker(lms, lesson):
    picker = launch(lms, "tess", None, roles=[TEACHER])

    refused = launch(lms, "ada", None)

    assert refused.status_code == 403
    assert refused.client.post(path_of(picker), {"course": "demo"}).status_code == 404
    assert not Link.objects.exists()


def test_a_private_course_needs_its_instructors_word(lms, course, lesson, instructor):
    Course.objects.update(access="invited")
    offers, platform = "/lti/courses/demo/offers/", Platform.objects.get().pk
    picker = launch(lms, "tess", None, roles=[TEACHER])
    assert "Tools" not in picker.text
    assert picker.client.post(path_of(picker), {"course": "demo"}).status_code == 404
    typed = {"custom": {"parley_course": str(course.pk)}}
    assert launch(lms, "tess", typed, roles=[TEACHER]).status_code == 403

    client_of(instructor).post(offers, {"allow": platform})
    link = pick(lms, lesson=lesson.pk)
    teacher = launch(lms, "tess", link, roles=[TEACHER]).client
    assert "Question 1?" in launch(lms, "ada", link).text

    client_of(instructor).post(offers, {"withdraw": platform})
    assert teacher.get("/teach/demo/").status_code == 404
    assert "no longer open" in text_of(launch(lms, "ada", link))


def test_nothing_is_read_or_sent_once_a_course_is_no_longer_public(lms, link, lesson):
    enrol(lms, "ada", link)
    score(account_of("ada"), lesson, 1, 1)
    Course.objects.update(access="invited")
    lms.calls.clear()

    sync()

    assert lms.calls == []
    assert roles_in() == {"ada": "learner"}


def test_roles_follow_each_launch_downward_too(lms, link):
    earlier = launch(lms, "tess", link, roles=[TEACHER]).client
    assert earlier.get("/teach/demo/").status_code == 200

    launch(lms, "tess", link, roles=[LEARNER, f"{LIS}institution/person#Instructor"])
    launch(lms, "ta", link, roles=[f"{LIS}membership/Instructor#TeachingAssistant"])

    assert roles_in() == {"tess": "learner", "ta": "instructor"}
    assert earlier.get("/teach/demo/").status_code == 404


def test_a_launch_demotes_in_every_class_of_the_lms_course(lms, link):
    make_lesson(make_course("second"), "More")
    second = pick(lms, "second")
    teacher = launch(lms, "tess", second, roles=[TEACHER]).client

    launch(lms, "tess", link, teacher)

    assert teacher.get("/teach/second/").status_code == 404


def test_a_picker_that_was_left_open_gives_no_role_back(lms, link):
    make_lesson(make_course("second"), "More")
    picker = launch(lms, "tess", None, roles=[TEACHER])
    sync()
    lms.people["autumn"]["tess"] = LEARNER
    sync(an_hour_later=True)

    for slug in "demo", "second":
        assert picker.client.post(path_of(picker), {"course": slug}).status_code == 403

    assert [role.kind for role in account_of("tess").roles.all()] == ["learner"]


def test_a_teacher_who_switches_role_is_a_guest_and_one_who_is_demoted_a_learner(lms, link, lesson):
    sync()
    launch(lms, "tess", link)
    assert roles_in() == {"tess": "guest"}
    score(account_of("tess"), lesson, 1, 1)
    sync()
    assert (roles_in(), lms.scores) == ({"tess": "guest"}, [])

    launch(lms, "tess", link, roles=[TEACHER])
    sync()
    lms.people["autumn"]["tess"] = LEARNER
    launch(lms, "tess", link)
    sync()

    assert roles_in() == {"tess": "learner"}


def test_a_teacher_whom_the_roster_does_not_confirm_is_one_while_their_launch_lasts(lms, link):
    lms.people["autumn"]["assistant"] = LEARNER
    for who in "assistant", "administrator":
        launch(lms, who, link, roles=[TEACHER])
    Member.objects.update(launched_at=timezone.now() - timedelta(hours=13))

    sync()

    assert roles_in() == {"tess": "instructor", "assistant": "guest", "administrator": "guest"}


def test_a_demoted_teachers_join_link_does_not_come_back_with_the_role(lms, link, course):
    teacher = launch(lms, "tess", link, roles=[TEACHER]).client
    page = teacher.get(f"/teach/demo/classes/{course.classes.get().pk}/")
    press(teacher, page, "Make a join link")
    assert working_token(course.classes.get())

    launch(lms, "tess", link)
    launch(lms, "tess", link, roles=[TEACHER])

    assert not working_token(course.classes.get())


def test_teachers_lose_their_class_as_soon_as_the_course_is_closed(lms, link):
    sync()
    Course.objects.update(access="invited")

    sync()

    assert roles_in() == {}


def test_student_view_designer_and_administrator_get_in_and_have_no_grade(
    lms, link, lesson, course
):
    Platform.objects.get().offers.create(course=course)
    Course.objects.update(access="invited")
    guests = {
        "view": [LEARNER, TEST_USER],
        "designer": [f"{LIS}membership#ContentDeveloper"],
        "admin": [f"{LIS}institution/person#Administrator"],
    }

    for who, roles in guests.items():
        client = launch(lms, who, link, roles=roles).client
        assert "2 of 2" in LessonPage(client, lesson).submit("Right 1", "Right 2").result
        assert client.get("/teach/demo/").status_code == 404
    sync()

    assert roles_in() == {"tess": "instructor"} | dict.fromkeys(guests, "guest")
    assert not Cohort.of(course).learners().exists()
    assert lms.scores == []


def test_a_copied_course_asks_once_and_leaves_last_term_alone(lms, link, lesson, course):
    enrol(lms, "ada", link)
    score(account_of("ada"), lesson, 1, 0)
    sync()
    lms.add_column("spring", link["lineItem"])
    assert "Your teacher has to open" in text_of(enrol(lms, "ada", link, "spring"))

    question = launch(lms, "tess", link, roles=[TEACHER], course="spring")
    question.client.post(path_of(question), {"name": "Spring"})
    sync()
    score(account_of("ada"), lesson, 1, 1)
    launch(lms, "ada", link)  # last term's link
    sync(an_hour_later=True)

    again = launch(lms, "tess", link, roles=[TEACHER], course="spring")
    assert path_of(again) == "/courses/demo/tools/"
    assert roles_in("Spring")["ada"] == "learner"
    assert lms.gradebook("autumn") == {"Tools": {"ada": 50}}
    assert lms.gradebook("spring") == {"Tools": {"ada": 100}}


def test_a_teacher_can_take_only_their_own_empty_class(lms, link, course, learner):
    ready, full, others = (course.classes.create(name=name) for name in ("A", "B", "C"))
    give_role(account_of("tess"), course, "instructor", ready)
    give_role(account_of("tess"), course, "instructor", full)
    give_role(learner, course, "learner", full)
    question = launch(lms, "tess", link, roles=[TEACHER], course="spring")

    for choice in full, others, ready:
        question.client.post(path_of(question), {"name": "Spring", "ready": choice.pk})

    assert Link.objects.get(context="spring").course_class == ready


def test_a_roster_in_pages_is_listed_whole_and_leaving_keeps_the_work(lms, link, lesson, course):
    lms.people["autumn"] |= {f"learner{n}": "Learner" for n in range(120)}
    sync()
    assert Cohort.of(course).members().count() == 120
    leaver = account_of("learner0")
    score(leaver, lesson, 1, 1)
    del lms.people["autumn"]["learner0"]

    lms.faults["later pages"] = 500
    sync(an_hour_later=True)
    assert Cohort.of(course).members().count() == 120
    lms.faults.clear()
    sync(an_hour_later=True)

    assert Cohort.of(course).members().count() == 119
    assert (leaver.name, leaver.roles.count(), leaver.attempts.count()) == ("Learner0", 0, 1)


def test_a_roster_that_disagrees_with_a_launch_counts_when_it_changes(lms, link):
    lms.people["autumn"] |= {"assistant": "Learner", "demoted": TEACHER, "looking": TEACHER}
    for who in "assistant", "demoted", "administrator":
        launch(lms, who, link, roles=[TEACHER])
    launch(lms, "looking", link)
    launch(lms, "left", link)
    sync()
    del lms.people["autumn"]["tess"]
    lms.people["autumn"]["demoted"] = LEARNER

    sync(an_hour_later=True)

    assert roles_in() == {
        "assistant": "instructor",
        "administrator": "instructor",
        "demoted": "learner",
        "looking": "guest",
    }


def test_a_deleted_class_is_asked_for_again(lms, link, course, instructor):
    course.classes.get().delete()
    sync()

    assert "Which class is this?" in launch(lms, "tess", link, roles=[TEACHER]).text
    assert list(Role.objects.values_list("user", flat=True)) == [instructor.pk]
