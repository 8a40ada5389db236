import zlib
from base64 import urlsafe_b64encode

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.test import Client

from courses.models import Lesson
from playground.labs.embed import render_blocks
from playground.models import LabAttempt
from playground.progress import claim_labs, unsolved_labs
from playground.protocol import TASKS
from tests.factories import client_of, lesson_source, make_lesson, make_user, publish
from tests.playground.web import HTMX, fields_of, form_at, resume, send, soup

pytestmark = pytest.mark.usefixtures("sandbox")

SOURCE = """\
id: tasks
call: run_import
arguments: {seconds: 30}
client: []
goal:
  - say: Get rejected.
    when: {response.error.code: -32021}
    hint: Try run_import.
    solution: {meta: {secret: ZEBRA-42}}
    near_misses: [{call: ZEBRA-43}]
  - say: Get a task.
    when: {response.result.resultType: task}
"""


def fenced(source):
    return f"```playground\n{source}```\n\n"


@pytest.fixture
def lesson(course):
    return make_lesson(course, body=fenced(SOURCE))


def solve(client, lesson):
    form = form_at(client, lesson.get_absolute_url())
    send(client, form)
    return send(client, form, client=TASKS)


def stored():
    return list(LabAttempt.objects.order_by("id").values_list("steps_met", "success", "mistake"))


def test_tries_are_stored_until_the_lab_is_solved(learner, lesson):
    client = client_of(learner)
    form = form_at(client, lesson.get_absolute_url())

    failed = send(client, form, request="", method="ping")
    unmet = soup(failed).select_one(".pg-unmet").text
    assert "response.error.code should be -32021, but it was -32601." in unmet
    assert "Try run_import." in unmet
    assert "HX-Trigger" not in failed
    assert unsolved_labs(learner, lesson) == ["tasks"]

    assert solve(client, lesson)["HX-Trigger"] == "progress"
    assert "HX-Trigger" not in solve(client, lesson)
    assert stored() == [(0, False, "removed-method"), (1, False, ""), (2, True, "")]
    assert unsolved_labs(learner, lesson) == []
    assert soup(client.get(lesson.get_absolute_url())).select(".pg-solved")


def test_steps_count_only_in_order_and_for_their_own_learner(learner, lesson):
    first, second = client_of(learner), client_of(make_user("other"))
    form = form_at(first, lesson.get_absolute_url())
    halfway = soup(send(first, form)).select_one("[name=lab]")["value"]

    send(second, form, lab=halfway, client=TASKS)

    assert not LabAttempt.objects.filter(success=True).exists()


def test_sign_in_that_expires_mid_lab_does_not_call_the_right_answer_wrong(learner, lesson):
    client = client_of(learner)
    form = form_at(client, lesson.get_absolute_url())
    halfway = soup(send(client, form)).select_one("[name=lab]")["value"]
    client.logout()

    text = send(client, form, lab=halfway, client=TASKS).text

    assert "your sign-in has expired" in text
    assert "not met" not in text
    client.force_login(learner)
    assert "You solved the lab." in send(client, form, lab=halfway, client=TASKS).text


def test_made_up_token_that_no_server_checks_meets_no_step(learner, course):
    goal = "goal: {say: Get in., when: {token.sub: employee, status: 200}}\n"
    lesson = make_lesson(course, body=fenced(f"call: whoami\nraw: true\n{goal}"))
    client = client_of(learner)
    form = form_at(client, lesson.get_absolute_url())
    parts = (b'{"alg": "none"}', b'{"sub": "employee"}', b"")
    token = ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    headers = f"{form['raw_headers'][0]}\nAuthorization: Bearer {token}"

    for target in ("/mcp", "/mcp/protected"):
        send(client, form, raw_target=target, raw_headers=headers)

    assert unsolved_labs(learner, lesson)


def test_step_can_be_met_by_what_follows_send(learner, course):
    goal = "goal: {say: Cancel., when: {response.result.status: cancelled}}\n"
    lesson = make_lesson(course, body=fenced(f"scenario: task-cancel\n{goal}"))
    client = client_of(learner)
    page = soup(send(client, form_at(client, lesson.get_absolute_url())))

    assert [update["solved"] for update in resume(client, page)] == [False]
    assert [update["solved"] for update in resume(client, page, cancel="on")] == [True]
    assert stored() == [(1, True, "")]


def test_run_that_met_a_step_is_not_also_a_failed_try_at_the_next(learner, lesson):
    longer = SOURCE + "  - {say: More., when: {status: 404}}\n"
    publish(lesson, lesson_source("Tools", fenced(longer)))
    client = client_of(learner)

    [update] = resume(client, soup(solve(client, lesson)), cancel="on")

    assert "Step 2 of 3 is done." in update["why"]
    assert stored() == [(1, False, ""), (2, False, "")]


def test_visitor_s_success_moves_to_their_account(client, learner, lesson):
    solve(client, lesson)
    assert stored() == []
    assert soup(client.get(lesson.get_absolute_url())).select(".pg-solved")

    session = client.session
    claim_labs(session, learner)

    assert unsolved_labs(learner, lesson) == []
    assert "labs" not in session


def test_visitor_keeps_a_lab_that_they_solved_while_another_one_streamed(client, course):
    slow = "scenario: progress\narguments: {to: 1}\ngoal: {say: Count., when: {name: count}}\n"
    streaming, quick = (
        make_lesson(course, "A", fenced(slow)),
        make_lesson(course, "B", fenced(SOURCE)),
    )
    waiting = soup(send(client, form_at(client, streaming.get_absolute_url())))
    form = fields_of(waiting.select_one("form[data-next]"))
    stream = client.post("/playground/resume/", form, headers=HTMX)

    solve(client, quick)
    list(stream.streaming_content)

    for lesson in (streaming, quick):
        assert soup(client.get(lesson.get_absolute_url())).select(".pg-solved")


def test_claiming_a_lab_that_the_account_has_solved_keeps_one_success(client, learner, lesson):
    solve(client_of(learner), lesson)
    solve(client, lesson)

    claim_labs(client.session, learner)

    assert LabAttempt.objects.filter(success=True).count() == 1


@pytest.mark.parametrize("change", ["closed", "archived", "removed", "forged"])
def test_lab_is_judged_only_while_it_is_the_learner_s_to_try(change, learner, lesson):
    client = client_of(learner)
    form = form_at(client, lesson.get_absolute_url())
    if change == "closed":
        lesson.course.access = "invited"
        lesson.course.save()
    elif change == "archived":
        lesson.archived = True
        lesson.save()
    elif change == "removed":
        publish(lesson, lesson_source("Tools", "No lab."))
    else:
        form["lab"] = [form["lab"][0][:-2]]

    text = send(client, form).text
    assert "-32021" in text
    assert "The lab was not judged." in text
    assert stored() == []


def test_sandbox_that_is_down_costs_no_try(learner, lesson, settings, tmp_path):
    settings.SANDBOX_SOCKET = tmp_path / "s"
    client = client_of(learner)

    page = soup(send(client, form_at(client, lesson.get_absolute_url())))

    assert "not running" in page.text
    assert (stored(), page.select(".pg-unmet")) == ([], [])


def test_solved_lab_stays_solved_when_its_author_adds_a_step(learner, lesson):
    client = client_of(learner)
    solve(client, lesson)

    longer = SOURCE + "  - {say: More., when: {status: 404}}\n"
    publish(lesson, lesson_source("Tools", fenced(longer)))

    assert soup(client.get(lesson.get_absolute_url())).select(".pg-solved")


def test_removing_a_step_solves_nothing(learner, lesson):
    client = client_of(learner)
    send(client, form_at(client, lesson.get_absolute_url()))

    publish(lesson, lesson_source("Tools", fenced(SOURCE.partition("  - say: Get a task")[0])))

    assert not soup(client.get(lesson.get_absolute_url())).select(".pg-solved")
    send(client, form_at(client, lesson.get_absolute_url()))
    assert unsolved_labs(learner, lesson) == []


def test_visitor_s_half_done_lab_moves_as_half_done(client, learner, lesson):
    send(client, form_at(client, lesson.get_absolute_url()))

    claim_labs(client.session, learner)

    assert stored() == [(1, False, "")]


def test_preview_judges_and_stores_nothing(rf, author):
    request = rf.get("/")
    request.user = author
    page = BeautifulSoup(render_blocks(request, Lesson(), [SOURCE])[0], "html.parser")
    client, form = client_of(author), fields_of(page.form, page)

    halfway = soup(send(client, form)).select_one("[name=lab]")["value"]

    assert soup(send(client, form, lab=halfway, client=TASKS)).select(".pg-solved")
    assert stored() == []


def test_lab_works_as_a_plain_form_with_its_csrf_token(learner, lesson):
    client = Client(enforce_csrf_checks=True)
    client.force_login(learner)
    first = soup(send(client, form_at(client, lesson.get_absolute_url()), headers={}))

    form = fields_of(first.select_one(".pg-form"), first)
    second = soup(send(client, form, headers={}, client=TASKS))

    assert second.select(".pg-solved")
    assert second.select_one(".crumbs a")["href"] == f"{lesson.get_absolute_url()}#p-1"


def test_page_holds_no_solution_and_an_author_s_text_stays_text(client, course):
    lesson = make_lesson(course, body=fenced("title: <csrf><script>x</script>\n" + SOURCE))

    response = client.get(lesson.get_absolute_url())

    assert "ZEBRA" not in response.text
    signed = soup(response).select_one("[name=lab]")["value"]
    unpacked = zlib.decompress(signing.b64_decode(signed[1:].partition(":")[0].encode()))
    assert (b"Get rejected" in unpacked, b"ZEBRA" in unpacked) == (True, False)
    assert "<csrf><script>x</script>" in soup(response).select_one(".pg-title").text


def test_blocks_cost_one_query_and_only_with_a_lab(rf, learner, lesson, django_assert_num_queries):
    request = rf.get("/")
    request.user = learner
    with django_assert_num_queries(1):
        sources = [SOURCE, "call: add", SOURCE.replace("id: ", "id: b")]
        render_blocks(request, lesson, sources)
    with django_assert_num_queries(0):
        render_blocks(request, lesson, ["call: add"])


def test_visitor_has_every_lab_unsolved_for_the_gate(lesson):
    assert unsolved_labs(AnonymousUser(), lesson) == ["tasks"]
