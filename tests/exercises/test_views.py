"""The site's side of an exercise, with the real runner standing where the browser would."""

import io
import subprocess
import sys
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from courses.assets import store_asset
from playground.jsontext import dumps
from playground.models import ExerciseWork, LabAttempt
from tests.exercises.examples import DOUBLE, SERVER, example_lesson, fence_of
from tests.exercises.pages import Tab, fence
from tests.factories import client_of, lesson_source, make_course, make_lesson, make_user, publish
from tests.teaching.school import enrol


@pytest.fixture
def lesson(course):
    return example_lesson(course, "python", front="require: labs")


@pytest.fixture
def tab(lesson, learner, runner):
    return Tab(client_of(learner), lesson.get_absolute_url(), runner)


def test_success_is_stored_once_and_opens_the_gate(tab, lesson, learner):
    complete = f"{lesson.get_absolute_url()}complete/"
    tab.press("run", DOUBLE)
    assert "0 of 1 check passed" in tab.press("check", "def double(n): return 4")
    tab.client.post(complete, {"state": "complete"})
    assert not learner.completions.exists()

    assert "You solved the lab" in tab.press("check", DOUBLE)
    tab.press("check", "")
    tab.client.post(complete, {"state": "complete"})

    assert [attempt.success for attempt in LabAttempt.objects.order_by("pk")] == [False, True]
    assert learner.completions.exists()


def test_an_empty_report_solves_nothing(tab):
    assert not tab.post("result", action="check", report="{}").json()["solved"]


def test_the_solution_takes_three_checks_and_asking_is_recorded(tab):
    assert "return 2" not in str(tab.page) + tab.post("job", action="check").text
    for left in "3 more times", "2 more times", "1 more time":
        refusal = tab.post("solution")
        assert (refusal.status_code, left in refusal.text) == (403, True)
        tab.press("check", "")

    assert "return 2 * n" in BeautifulSoup(tab.post("solution").json()["html"], "html.parser").text
    assert ExerciseWork.objects.get().solution_shown_at


def test_the_solution_after_success_is_not_held_against_the_learner(tab):
    tab.press("check", DOUBLE)

    assert tab.post("solution").status_code == 200
    assert not ExerciseWork.objects.exists()


def test_a_visitors_success_and_asking_follow_them_into_their_account(lesson, learner, runner):
    tab = Tab(Client(), lesson.get_absolute_url(), runner)
    assert tab.post("solution").status_code == 403
    for _ in range(3):
        tab.press("check", "")
    assert tab.post("solution").status_code == 200
    assert "Sign in to keep it" in tab.press("check", DOUBLE)

    tab.client.force_login(learner)
    tab.client.get("/")

    assert learner.lab_attempts.get().success
    assert learner.exercise_work.get().solution_shown_at


def test_saved_code_comes_back_as_it_was_and_only_to_its_owner(tab, lesson):
    code = "\n  x = '</textarea><b>'\n"

    tab.post("save", code=code.replace("\n", "\r\n"), stamp="a.00000001")

    assert Tab(tab.client, lesson.get_absolute_url()).fields["code"] == code
    assert "..." in Tab(client_of(make_user("other")), lesson.get_absolute_url()).fields["code"]


def test_a_save_does_not_write_over_code_that_its_tab_has_not_seen(tab):
    def save(code, stamp, base=""):
        return tab.post("save", code=code, stamp=stamp, base=base).json()["other"]

    assert save("one", "a.00000001") is None
    assert save("three", "a.00000003") is None  # the first reply was lost
    assert save("two", "a.00000002") is not None  # overtaken on its way
    assert save("stale", "b.00000001") == {"code": "three", "stamp": "a.00000003"}
    assert save("chosen", "b.00000002", base="a.00000003") is None
    assert ExerciseWork.objects.get().code == "chosen"


def test_a_page_from_before_signing_out_is_told_so_and_stores_nothing(tab):
    tab.client.force_login(make_user("next"))

    refusal = tab.post("save", code="x", stamp="a.00000001")

    assert (refusal.status_code, "signed in or out" in refusal.text) == (403, True)
    assert not ExerciseWork.objects.exists()


def test_an_exercise_that_was_removed_says_so(tab, lesson):
    publish(lesson, lesson_source("Python", "No more."))

    assert "moved or closed" in tab.post("job", action="check").text


def test_code_past_the_limit_is_refused(tab):
    assert "at most 100,000" in tab.post("save", code="x" * 100_001, stamp="a.00000001").text


def test_files_beside_the_lesson_are_used_but_never_served(course, learner, author, runner):
    lesson, client = example_lesson(course, "server"), client_of(learner)
    store_asset(course, "code/starter.py", b"# changed")

    tab = Tab(client, lesson.get_absolute_url(), runner)

    assert tab.fields["code"] == "# changed"
    assert "You solved the lab" in tab.press("check", SERVER)
    solution = "/courses/demo/-/files/code/solution.py"
    assert client.get(solution).status_code == 404
    assert client_of(author).get(solution).status_code == 200

    course.assets.all().delete()
    assert "one of its files is missing" in client.get(lesson.get_absolute_url()).text


def test_a_preview_judges_and_stores_nothing_and_is_for_its_authors(course, author, runner):
    example_lesson(course, "server")
    tab = Tab(client_of(author), "/author/demo/lessons/server/preview/", runner)

    assert "You solved the lab" in tab.press("check", SERVER)
    assert not LabAttempt.objects.exists()
    assert tab.post("solution", course=make_course("other").pk).status_code == 404


def test_run_sends_the_learners_own_request(db, runner):
    tab = Tab(Client(), "/playground/server/", runner)

    shown = tab.press("run", tab.fields["code"], arguments='{"text": "<b>abc"}')

    assert "<B>ABC" in shown
    assert "curl" not in shown
    assert "Arguments: this is not JSON" in tab.post("job", arguments="{a: 1}").text
    assert "no prefix" in tab.post("job", client='{"loud": {}}').text


def test_run_declines_as_its_block_says_unless_the_learner_types_an_answer(client, course):
    request = {"call": "ask", "action": "decline"}
    body = fence(servers=["main.py"], request=request, tests="def test_a(): pass")
    tab = Tab(client, make_lesson(course, body=body).get_absolute_url())

    def reply(**fields):
        return tab.post("job", action="run", **fields).json()["requests"][0]["reply"]

    assert reply() == {"action": "decline"}
    assert reply(answer='{"sure": true}') == {"action": "accept", "content": {"sure": True}}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 500) | st.sampled_from(["", "a", "failed"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["content", "taskId", "status", "capabilities", "code", "data"]), inner
        )
    ),
    max_leaves=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(
    method=st.sampled_from(["tools/call", "initialize", "server/discover", "tasks/get", None]),
    target=st.sampled_from(["/mcp", "/mcp/auth/token", "/mcp/protected"]),
    status=st.sampled_from([None, 200, 401, 500]),
    answer=st.dictionaries(st.sampled_from(["result", "error", "params"]), JSON),
)
def test_whatever_a_server_answers_can_be_drawn(db, client, method, target, status, answer):
    text = dumps(answer)
    answers = [{"order": 1, "text": text, "milliseconds": 1}]
    sent = {"order": 0, "http_method": "POST", "host": "a", "target": target, "headers": []}
    record = sent | {"body": dumps({"method": method}), "status": status, "answers": answers}

    form = {"exercise": "your-server", "report": dumps({"sent": [[record]]})}
    assert "pg-verdict" in client.post("/playground/exercise/result/", form).json()["html"]


@pytest.mark.parametrize("report", ["", "[]", '{"tests": [1]}', '{"values": "\\ud800"}'])
def test_a_report_of_another_shape_is_refused(tab, report):
    assert "could not be read" in tab.post("result", action="check", report=report).text


def test_the_download_runs_unchanged(tab, tmp_path):
    response = tab.post("download", code=f"{DOUBLE}print(double(21))".replace("\n", "\r\n"))
    (tmp_path / "main.py").write_bytes(response.getvalue())

    assert 'filename="main.py"' in response["Content-Disposition"]
    assert subprocess.check_output([sys.executable, tmp_path / "main.py"]) == b"42\n"


def test_a_download_brings_the_given_files_but_not_the_solution(course):
    tab = Tab(Client(), example_lesson(course, "client").get_absolute_url())

    archive = ZipFile(io.BytesIO(tab.post("download", code="mine").getvalue()))

    assert sorted(archive.namelist()) == ["client.py", "shop.py", "vary.py"]
    assert archive.read("client.py") == b"mine"


def test_an_instructor_sees_who_is_stuck_and_reads_their_code(lesson, instructor, runner):
    learner = enrol(lesson.course.classes.create(name="Red"), "pupil")
    tab = Tab(client_of(learner), lesson.get_absolute_url(), runner)
    tab.post("save", code="print('<script>')", stamp="a.00000001")
    for _ in range(6):
        tab.press("check", "")
    tab.post("solution")
    staff, address = client_of(instructor), f"/teach/demo/learners/{learner.pk}/"

    page, code = staff.get(address).text, staff.get(f"{address}code/").text

    assert "Double a number" in staff.get("/teach/demo/labs/").text
    assert "stuck" in page.lower()
    assert f"{address}code/" in page
    assert "print(&#x27;&lt;script&gt;&#x27;)" in code
    assert "Asked for the solution" in code


def test_many_exercises_cost_no_more_queries_than_one(lesson, learner, django_assert_num_queries):
    client, fences = client_of(learner), [fence_of("server").replace("first-", n) for n in "abc"]
    example_lesson(lesson.course, "server")
    publish(lesson, lesson_source("Python", fences[0]))
    client.get(lesson.get_absolute_url())
    with django_assert_num_queries(99, exact=False) as one:
        client.get(lesson.get_absolute_url())
    count = len(one)

    publish(lesson, lesson_source("Python", "\n".join(fences)))
    client.get(lesson.get_absolute_url())
    with django_assert_num_queries(count):
        client.get(lesson.get_absolute_url())


def test_a_new_visitor_who_solves_it_at_once_keeps_that(lesson, runner):
    tab = Tab(Client(), lesson.get_absolute_url(), runner)

    tab.press("check", DOUBLE)

    assert Tab(tab.client, lesson.get_absolute_url()).page.select(".ex-solved:not([hidden])")


def test_the_authors_text_keeps_the_lessons_language(course, runner):
    lesson = example_lesson(course, "server", front="lang: fr")
    tab = Tab(Client(headers={"Accept-Language": "ar"}), lesson.get_absolute_url(), runner)
    result = BeautifulSoup(tab.result("check", tab.fields["code"]), "html.parser")
    authors = [*tab.element.select("bdi, .pg-steps"), *result.select("bdi, .pg-hint p")]
    assert tab.element["lang"] == "ar"
    assert {element.get("lang") for element in authors} == {"fr"}


def test_the_goal_is_shown_before_any_check(client, course):
    tab = Tab(client, example_lesson(course, "server").get_absolute_url())
    steps = [step.text for step in tab.element.select(".pg-steps li")]
    assert steps == ["The tool add returns the sum of a and b."]
