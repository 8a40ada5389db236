"""Every address of the site, by GET and by POST, as every role. A new one must state its rule."""

import re
from http.cookies import SimpleCookie
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from courses.assets import store_asset
from jobs.models import Job
from learning.models import Certificate
from lti.models import Platform
from playground.exercises.views import RUNTIME
from quizzes.dealing import Ticket
from tests.exercises.examples import fence_of
from tests.factories import client_of, give_role, make_course, make_lesson, make_user, quiz
from tests.teaching.school import complete, enrol, score

# In a course with `access: invited`. `outsider` is author and instructor of another course.
ADMINISTRATOR = {"administrator"}
AUTHORS = {"author"} | ADMINISTRATOR
COURSE_INSTRUCTORS = {"instructor"} | ADMINISTRATOR
ITS_INSTRUCTORS = {"class instructor"} | COURSE_INSTRUCTORS
INSTRUCTORS = {"other class's instructor"} | ITS_INSTRUCTORS
MEMBERS = {"learner", "classmate"} | AUTHORS | INSTRUCTORS
SIGNED_IN = {"outsider"} | MEMBERS
ANYONE = {"visitor"} | SIGNED_IN
NOBODY = set()


def rule(who, names):
    return dict.fromkeys(names.split(), who)


# By URL name or, where there is none, by address. A pair gives the rules for GET and for POST.
RULES = {
    **rule(ANYONE, "learning:home learning:courses learning:search learning:certificate"),
    **rule(ANYONE, "learning:theme learning:robots learning:sitemap"),
    **rule(NOBODY, "learning:logo"),  # until the operator sets one
    **rule(MEMBERS, "learning:course learning:file learning:lesson learning:practise"),
    **rule(MEMBERS, "learning:complete learning:quiz learning:save learning:claim_certificate"),
    **rule({"learner"}, "learning:attempt"),
    **rule(SIGNED_IN, "learning:review learning:account own_data:download own_data:delete"),
    **rule(ADMINISTRATOR, "own_data:approve_deletion"),
    **rule(ANYONE, "playground:workbench playground:send playground:resume mcp"),
    **rule(ANYONE, "playground:code"),
    **rule(ANYONE, "accounts:language"),
    **rule(ANYONE, "/mcp/auth/jwks /.well-known/oauth-protected-resource/mcp/protected"),
    **rule(ANYONE, "exercises:your_server exercises:frame exercises:manifest exercises:bundle"),
    **rule(MEMBERS, "exercises:job exercises:result exercises:save exercises:download"),
    **rule({"learner"}, "exercises:solution"),
    **rule(ITS_INSTRUCTORS, "teaching:code"),
    # These two need a token, which no role stands in for.
    **rule(NOBODY, "playground:app accounts:setup"),
    **rule(AUTHORS | {"outsider"}, "authoring:home"),
    **rule({"class instructor"}, "jobs:job"),  # whoever started it
    **rule(AUTHORS, "authoring:outline authoring:order authoring:settings authoring:module"),
    **rule(AUTHORS, "authoring:edit authoring:preview authoring:details authoring:history"),
    **rule(AUTHORS, "authoring:revision authoring:delete authoring:import authoring:export"),
    **rule(ANYONE, "teaching:join teaching:invitation"),
    **rule(SIGNED_IN, "teaching:home"),
    **rule(INSTRUCTORS, "teaching:report teaching:grid teaching:labs teaching:readiness"),
    **rule(INSTRUCTORS, "teaching:quizzes teaching:quiz teaching:regrade"),
    **rule(INSTRUCTORS, "teaching:accept teaching:release"),
    **rule(COURSE_INSTRUCTORS, "teaching:void"),
    **rule(ANYONE, "learning:quiz_state"),  # without a ticket of one's own it tells nothing
    **rule(INSTRUCTORS, "teaching:progress_csv teaching:answers_csv"),
    **rule(INSTRUCTORS, "teaching:grades_csv teaching:canvas_csv teaching:moodle_csv"),
    "teaching:grades": (INSTRUCTORS, COURSE_INSTRUCTORS),
    **rule(ITS_INSTRUCTORS, "teaching:excuse"),
    **rule(MEMBERS, "learning:grade learning:report_problem"),
    **rule(SIGNED_IN, "learning:problems"),
    **rule(AUTHORS | INSTRUCTORS, "teaching:problems"),
    **rule(AUTHORS | ITS_INSTRUCTORS, "teaching:problem"),
    **rule(COURSE_INSTRUCTORS, "authoring:copy"),
    "teaching:classes": (INSTRUCTORS, COURSE_INSTRUCTORS),
    **rule(ITS_INSTRUCTORS, "teaching:learner teaching:attempt teaching:class teaching:members"),
    **rule(ITS_INSTRUCTORS, "teaching:join_link teaching:roster"),
    **rule(ITS_INSTRUCTORS, "teaching:schedule teaching:own_times teaching:sitting"),
    **rule({"learner", "classmate"}, "learning:schedule"),
    **rule(NOBODY, "learning:calendar"),  # it needs a token
    **rule(ITS_INSTRUCTORS, "teaching:invitations teaching:invitations_csv teaching:allowance"),
    **rule({"class instructor"} | ADMINISTRATOR, "teaching:reset"),
    **rule(COURSE_INSTRUCTORS, "teaching:simulated teaching:rename_class teaching:delete_class"),
    **rule(COURSE_INSTRUCTORS | AUTHORS, "teaching:people teaching:remove_person"),
    **rule(ANYONE, "lti:jwks lti:login lti:launch"),
    # These need a token or a launch, which tests/lti makes.
    **rule(NOBODY, "lti:register lti:pick lti:choose_class lti:connect"),
    **rule(INSTRUCTORS, "lti:status"),
    **rule(COURSE_INSTRUCTORS, "lti:offers"),
    **rule(ITS_INSTRUCTORS, "lti:class_status"),
    **rule(ANYONE, "account_login account_logout account_signup account_inactive"),
    **rule(ANYONE, "account_reset_password account_reset_password_done account_email"),
    **rule(ANYONE, "account_reset_password_from_key account_reset_password_from_key_done"),
    **rule(ANYONE, "account_email_verification_sent"),
    **rule(ANYONE, "/accounts/password/reset/ /accounts/password/reset/done/"),
    **rule(ANYONE, "/accounts/email/ /accounts/confirm-email/ /accounts/login/ /accounts/signup/"),
    **rule(SIGNED_IN, "account_change_password account_set_password account_reauthenticate"),
    **rule(SIGNED_IN, "socialaccount_connections"),
    **rule(ANYONE, "socialaccount_login_cancelled"),
    **rule(ANYONE, "/accounts/social/login/cancelled/ /accounts/social/login/error/"),
    **rule(ANYONE, "/accounts/social/signup/ /accounts/social/connections/"),
    # Steps of a sign-in that is not under way, or of a kind that is turned off.
    **rule(NOBODY, "socialaccount_signup socialaccount_login_error"),
    **rule(NOBODY, "account_request_reauthentication_code account_confirm_reauthentication_code"),
    **rule(SIGNED_IN, "account_confirm_login_code"),
    "account_confirm_email": (ANYONE, NOBODY),
}
# An address for each route that is a regular expression.
EXAMPLES = [
    "/mcp/auth/jwks",
    "/.well-known/oauth-protected-resource/mcp/protected",
    "/accounts/confirm-email/abc/",
    "/accounts/password/reset/key/1-abc/",
]
# Text that only these roles may be shown, on any page, refusals included.
SECRETS = {
    "Private course": MEMBERS,
    "Private lesson": MEMBERS,
    "learner@example.com": ITS_INSTRUCTORS | {"learner"},
    "invitee@example.com": ITS_INSTRUCTORS,
    "own note": AUTHORS | ITS_INSTRUCTORS | {"learner"},
    "own code": ITS_INSTRUCTORS | {"learner"},
    "ZEBRA-1": INSTRUCTORS | AUTHORS | {"learner"},
}
WRITE = re.compile(r'(INSERT|UPDATE|DELETE)\b(?!.{0,20}"(django_session|cache)")')


@pytest.fixture
def world(db, _runtime):
    """Each role's session, a value for each part of an address, and a form for some pages."""
    course = make_course("private", title="Private course", access="invited")
    red = course.classes.create(name="Red", join_token="jointoken")
    blue = course.classes.create(name="Blue")
    body = f"![Flow](flow.png)\n\n{quiz(1)}\n\n{fence_of('python')}"
    lesson = make_lesson(course, "Private lesson", body)
    store_asset(course, "flow.png", b"picture")
    tutor = give_role(make_user("tutor"), course, "instructor", red)
    learner = enrol(red, "learner", invited_by=tutor, deletion_requested_at=timezone.now())
    attempt = score(learner, lesson, 1)
    complete(learner, lesson)
    learner.lab_attempts.create(lesson=lesson, lab="double", success=True)
    learner.exercise_work.create(lesson=lesson, exercise="double", code="own code", stamp="a.1")
    report = learner.problem_reports.create(
        lesson=lesson, revision=lesson.published, text="own note"
    )
    elsewhere = make_course("elsewhere")
    people = {
        "outsider": give_role(
            give_role(make_user("out"), elsewhere, "author"), elsewhere, "instructor"
        ),
        "learner": learner,
        "classmate": enrol(red, "classmate"),
        "author": give_role(make_user("author"), course, "author"),
        "other class's instructor": give_role(make_user("other"), course, "instructor", blue),
        "class instructor": tutor,
        "instructor": give_role(make_user("instructor"), course, "instructor"),
        "administrator": make_user("administrator", is_superuser=True),
    }
    course.invitations.create(
        kind="learner",
        course_class=red,
        email="invitee@example.com",
        token="jointoken",
        invited_by=tutor,
    )
    certificate = Certificate.objects.create(learner=learner, course_title="Shared", lessons=[])
    Platform.objects.create(name="Moodle").links.create(course=course, course_class=red)
    job = Job.objects.create(user=tutor, title="Regrading", step="Regraded", done=1, total=3)
    values = {
        **dict.fromkeys(["course", "course_slug"], course.slug),
        **dict.fromkeys(["lesson", "lesson_slug"], lesson.slug),
        **dict.fromkeys(["learner_id", "user_id"], learner.pk),
        "attempt_id": attempt.pk,
        "certificate_id": certificate.pk,
        "class_id": red.pk,
        "job_id": job.pk,
        "module_id": lesson.module_id,
        "name": next(RUNTIME.glob("pytest-*.gz")).stem,
        "number": 1,
        "path": "flow.png",
        "question_id": lesson.questions.get().pk,
        "report_id": report.pk,
        "revision_id": lesson.published_id,
        "token": "jointoken",
    }
    forms = {
        "learning:complete": {"state": "complete"},
        "teaching:members": {"learner": learner.pk, "remove": ""},
        "teaching:remove_person": {"revoke": 0},
        "teaching:simulated": {"remove": ""},
    }
    sessions = {role: client_of(user).session.session_key for role, user in people.items()}
    return SimpleNamespace(
        sessions={"visitor": ""} | sessions,
        values=values,
        forms=forms,
        people=people,
        lesson=lesson,
    )


def routes(patterns, prefix="/", namespace=""):
    """Yield each URL's full name and route."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, route, inner)
        else:
            yield pattern.name and namespace + pattern.name, route


def address_of(route, values):
    if "^" in route:
        [example] = [each for each in EXAMPLES if re.match(route.replace("^", "", 1), each)]
        return example
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(values[part[1]]), route)


def ask(client, session, method, address, form):
    """Return the status, the text and whether anything was written. All of it is then undone."""
    client.cookies = SimpleCookie({"sessionid": session})
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        response = client.post(address, form) if method == "POST" else client.get(address)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    to_sign_in = re.match(r"/(accounts|admin)/(login/|signup/\?next)", response.get("Location", ""))
    wrote = any(map(WRITE.match, statements))
    return 401 if to_sign_in else response.status_code, text, wrote


def faults_at(client, world, name, address, rules):
    answered = False
    for method, allowed in zip(
        ["GET", "POST"], rules if isinstance(rules, tuple) else [rules] * 2, strict=True
    ):
        for role, session in world.sessions.items():
            form = world.forms.get(name, {})
            if name == "learning:save":
                learner_id = world.people[role].pk if session else None
                form = {
                    "ticket": Ticket(
                        world.lesson.pk, world.lesson.published_id, 2, learner_id
                    ).sign()
                }
            if name and name.startswith("exercises:"):
                form = {"lesson": world.lesson.pk, "exercise": "double", "stamp": "a.00000001"}
                form["person"] = world.people[role].pk if session else "visitor"
            status, text, wrote = ask(client, session, method, address, form)
            answered |= status != 405
            admitted, where = status not in (401, 403, 404), f"{method} {address} as {role}"
            if status >= 500 or (status != 405 and admitted != (role in allowed)):
                yield f"{where}: {status}"
            if wrote and (method == "GET" or not admitted):
                yield f"{where}: wrote to the database"
            # Whoever holds a link is told what it leads to.
            if name not in ("teaching:join", "teaching:invitation"):
                leaks = [word for word, who in SECRETS.items() if word in text and role not in who]
                yield from (f"{where}: shows {word}" for word in leaks)
    if not answered:
        yield f"{address} takes neither GET nor POST"


@pytest.mark.usefixtures("sandbox")
def test_every_address_admits_the_roles_that_its_rule_names(client, world):
    every = routes(get_resolver().url_patterns)
    own = [
        (name, address_of(route, world.values))
        for name, route in every
        if not route.startswith("/admin/")
    ]
    assert {name or address for name, address in own} == set(RULES), "State each address's rule."

    faults = [
        fault
        for name, address in own
        for fault in faults_at(client, world, name, address, RULES[name or address])
    ]

    assert not faults, "\n".join(faults)


def test_djangos_admin_is_for_administrators_alone(client, world):
    every = [
        route for _, route in routes(get_resolver().url_patterns) if route.startswith("/admin/")
    ]
    # Any id will do: a refusal comes before the look-up.
    addresses = {re.sub(r"<[^>]+>", "1", route) for route in every if "(?P" not in route}
    addresses -= {"/admin/login/", "/admin/logout/"}

    for role, session in world.sessions.items():
        if role in ADMINISTRATOR:
            assert ask(client, session, "GET", "/admin/", {})[0] == 200
        else:
            statuses = {ask(client, session, "GET", address, {})[0] for address in addresses}
            assert statuses == {401}, role
