from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.models import User
from courses.models import Completion, Role
from courses.standings import TICKS, write_standings
from playground.models import LabAttempt
from quizzes.attempts import start_attempt
from quizzes.dealing import Ticket
from quizzes.history import Taker
from quizzes.models import Attempt
from quizzes.results import QUIZZES
from quizzes.scores import percent
from teaching.rebuilding import rebuild_course
from teaching.reports import downloads
from tests.factories import (
    client_of,
    give_role,
    lesson_source,
    make_course,
    make_lesson,
    make_user,
    publish,
    quiz,
)
from tests.teaching.school import complete, csv_rows, enrol, figures, score, soup_of, table, words
from tests.teaching.test_stored_results import rule

REPORT, CSV = "/teach/demo/", "/teach/demo/progress.csv"


def with_lab(lesson, key="sum"):
    lesson.published.labs = [key]
    lesson.published.save()
    return lesson


def test_course_page_report_and_csv_agree_while_lessons_come_and_go(course, learner, teach):
    def assert_progress(completed, total, share):
        text = f"{completed} of {total}"
        assert text in words(soup_of(client_of(learner).get(course.get_absolute_url())))
        assert table(soup_of(teach.get(REPORT)))[0][2] == f"{text} ({share}%)"
        assert table(soup_of(teach.get(f"{REPORT}grid/")))[0][1] == text
        [row] = csv_rows(teach.get(CSV))
        assert [int(row[key]) for key in ("completed", "lessons", "percent")] == [
            completed,
            total,
            share,
        ]

    lessons = [make_lesson(course, f"Lesson {n}") for n in range(4)]
    complete(learner, *lessons)
    assert_progress(4, 4, 100)
    fifth = make_lesson(course, "Fifth")
    assert_progress(4, 5, 80)
    complete(learner, fifth)
    assert_progress(5, 5, 100)
    course.lessons.filter(pk__in=[lessons[0].pk, fifth.pk]).update(archived=True)
    assert_progress(3, 3, 100)


def test_learners_are_members_and_whoever_has_worked_but_never_staff_or_visitors(
    course, red, teach, instructor, author, administrator, tutor
):
    lesson = make_lesson(course, body=quiz(1))
    enrol(red, "member")
    make_user("bystander")
    complete(make_user("reader"), lesson)
    complete(make_user("elsewhere"), make_lesson(make_course("other")))
    for person in (make_user("taker"), instructor, author, administrator, tutor):
        score(person, lesson, 1)
    visitors = score(make_user("visitor"), lesson, 0)
    Attempt.objects.filter(pk=visitors.pk).update(learner=None, visitor="abc")
    rebuild_course(course.pk)

    assert [row["name"] for row in csv_rows(teach.get(CSV))] == ["Member", "Reader", "Taker"]
    assert figures(soup_of(teach.get(REPORT))) == {
        "Learners": "3",
        "Started": "2",
        "Active in 7 days": "2",
        "Finished": "1",
        "Mean first score": "100%",
        "Mean best score": "100%",
    }
    assert figures(soup_of(teach.get(f"{REPORT}questions/tools/")))["First attempts"] == "1"


def test_first_and_best_scores_agree_everywhere(course, learner, teach):
    thirds, fifths = make_lesson(course, "Thirds", quiz(3)), make_lesson(course, "Fifths", quiz(5))
    make_lesson(course, "Untaken", quiz(1))
    for marks in (1, 0, 0), (1, 1, 0), (0, 0, 0):
        score(learner, thirds, *marks)
    score(learner, fifths, 1, 1, 1, 1, 0)

    [row] = csv_rows(teach.get(CSV))
    assert list(row)[:9] == downloads.PROGRESS_COLUMNS
    assert (row["mean_first_score"], row["mean_score"]) == ("56.6", "73.3")
    assert list(row.items())[9:] == [
        *[("thirds_first", "33.3"), ("thirds_best", "66.6")],
        *[("fifths_first", "80"), ("fifths_best", "80")],
        *[("untaken_first", ""), ("untaken_best", "")],
    ]
    assert table(soup_of(teach.get(REPORT)))[0][3:5] == ["56.6%", "73.3%"]
    assert (
        figures(soup_of(teach.get(f"{REPORT}learners/{learner.pk}/")))["Mean best score"] == "73.3%"
    )
    assert table(soup_of(teach.get(f"{REPORT}questions/")), "")[0][2:5] == [
        "0 of 1",
        "33.3%",
        "66.6%",
    ]
    assert table(soup_of(teach.get(f"{REPORT}grid/")))[0][5:] == [
        "✗66 Not complete, not passed, best 66.6%, first 33.3%",
        "80 Not complete, passed, best 80%, first 80%",
        "Not complete",
    ]


results = st.integers(1, 12).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.lists(results, min_size=1, max_size=3), min_size=1, max_size=4))
def test_means_from_the_database_equal_exact_fractions(course, learner, teach, quizzes):
    lessons = list(course.lessons.all()) or [
        make_lesson(course, f"Q{n}", quiz(1)) for n in range(4)
    ]
    with transaction.atomic():
        scores = [
            [
                lesson.attempts.create(
                    learner=learner,
                    revision_id=lesson.published_id,
                    number=number,
                    earned=Fraction(right),
                    possible=Fraction(total),
                    share=right / total,
                    submitted_at=timezone.now(),
                ).score
                for number, (right, total) in enumerate(attempts, 1)
            ]
            for lesson, attempts in zip(lessons, quizzes, strict=False)
        ]
        rebuild_course(course.pk)
        [row] = csv_rows(teach.get(CSV))
        transaction.set_rollback(True)

    assert row["mean_score"] == percent(Fraction(sum(map(max, scores)), len(scores)))
    assert row["mean_first_score"] == percent(Fraction(sum(s[0] for s in scores), len(scores)))


def test_charts_have_a_table_with_the_same_counts(course, red, teach):
    lessons = [make_lesson(course, title, quiz(10)) for title in ("One", "Two", "Three")]
    ann, bo = enrol(red, "ann"), enrol(red, "bo")
    complete(ann, *lessons[:2])
    complete(bo, lessons[0])
    score(ann, lessons[0], *[1] * 6)
    score(ann, lessons[0], *[1] * 7)
    score(bo, lessons[0], *[1] * 10)

    how_far, spread = soup_of(teach.get(REPORT)).select(".chart")

    assert table(how_far, "") == [["1. One", "2"], ["2. Two", "1"], ["3. Three", "0"]]
    assert [bar["height"] for bar in how_far.select("rect")] == ["100.00%", "50.00%", "0.00%"]
    assert [row for row in table(spread, "") if "1" in row] == [
        ["60% to 69.9%", "1", "0"],
        ["70% to 79.9%", "0", "1"],
        ["90% to 100%", "1", "1"],
    ]


def test_needs_attention_gives_each_reason_and_leaves_out_those_who_are_fine(
    course, red, blue, teach
):
    lesson = with_lab(make_lesson(course, body=quiz(1)))
    make_lesson(course, "Later", module=course.modules.create(title="More", position=1))
    due = {"course": course, "module": lesson.module}
    blue.windows.create(**due, ends_at=datetime(2020, 3, 1, tzinfo=UTC))
    red.windows.create(**due, ends_at=timezone.now() + timedelta(minutes=5))
    enrol(red, "absent").roles.update(created_at=timezone.now() - timedelta(days=8))
    enrol(red, "new")
    enrol(blue, "late")
    complete(enrol(blue, "punctual"), lesson)
    complete(enrol(red, "quiet"), lesson, at=timezone.now() - timedelta(days=9))
    complete(enrol(red, "finished"), *course.lessons.all(), at=timezone.now() - timedelta(days=9))
    for handle, marks in ("failing", [0, 0]), ("recovered", [0, 0, 1]), ("once", [0]):
        person = enrol(red, handle)
        for mark in marks:
            score(person, lesson, mark)
    for handle, tries in ("stuck", [False] * 5), ("solver", [False] * 5 + [True]):
        person = enrol(red, handle)
        for success in tries:
            LabAttempt.objects.create(learner=person, lesson=lesson, lab="sum", success=success)
    rebuild_course(course.pk)

    page = soup_of(teach.get(REPORT, {"show": "attention"}))

    assert sorted(map(words, page.select(".attention li"))) == [
        "Absent Stalled: has not started",
        "Failing Failing repeatedly: the quiz in Tools",
        "Late Overdue: Basics was due on 1 March, 00:00 UTC",
        "Quiet Stalled: nothing for 9 days",
        "Stuck Stuck on a lab: 5 tries in Tools",
    ]
    assert len(table(page)) == 5
    flagged = [row for row in table(soup_of(teach.get(REPORT))) if row[-1]]
    assert flagged == table(page)


def test_an_attempt_whose_questions_are_all_void_is_nobodys_first_or_best(course, learner, teach):
    lesson = make_lesson(course, body=quiz(1))
    score(learner, lesson, 0)
    rule(teach, lesson, f"void/{lesson.questions.get().pk}")
    publish(lesson, lesson_source("Tools", f"{quiz(1)}\n\n{quiz(2, start=2)}"))

    [row] = csv_rows(teach.get(CSV))
    assert (row["tools_first"], row["tools_best"], row["mean_score"]) == ("", "", "")
    assert "Not taken yet" in teach.get(f"{REPORT}questions/").text

    score(learner, lesson, 0, 1, 0)

    [row] = csv_rows(teach.get(CSV))
    assert (row["tools_first"], row["mean_first_score"]) == ("50", "50")
    assert "Failing repeatedly" not in teach.get(REPORT).text
    assert figures(soup_of(teach.get(f"{REPORT}questions/tools/")))["First attempts"] == "1"


def test_an_abandoned_exam_is_closed_before_it_is_reported(course, learner, teach):
    exam = make_lesson(course, "Exam", quiz(2), front="quiz: {minutes: 5}")
    start_attempt(Taker(learner.pk), exam, Ticket(exam.pk, exam.published_id, 1, learner.pk))
    [row] = csv_rows(teach.get(CSV))
    assert (row["exam_best"], bool(row["last_active"])) == ("", True)

    Attempt.objects.update(deadline=timezone.now())

    assert csv_rows(teach.get(CSV))[0]["exam_best"] == "0"


@pytest.mark.parametrize("page", [REPORT, f"{REPORT}grid/"])
def test_search_sorting_class_and_page_come_from_the_address(course, red, blue, teach, page):
    lesson = make_lesson(course)
    for n in range(52):
        enrol(red, f"red{n:02}")
    complete(enrol(blue, "zoe", name="Zoë Ölsen"), lesson)

    def names(**query):
        return [link.text for link in soup_of(teach.get(page, query)).select("#results tbody th a")]

    assert names(page=2) == ["Red50", "Red51", "Zoë Ölsen"]
    assert names(q="ölsen ZOË") == names(**{"class": blue.pk}) == ["Zoë Ölsen"]
    assert names(sort="-progress")[0] == names(sort="active")[0] == "Zoë Ölsen"
    assert names(sort="nonsense", page="x")[0] == "Red00"
    following = soup_of(teach.get(page, {"sort": "-name", "class": red.pk})).find(
        "a", string="Next"
    )
    assert following["href"] == f"?sort=-name&class={red.pk}&page=2#learners"


def test_csv_opens_cleanly_in_a_spreadsheet(course, teach):
    lesson = make_lesson(course, body="<quiz>\n@sum?\n- [x] -1\n- [ ] +1\n</quiz>\n\n" + quiz(1))
    minus = course.classes.create(name="-A")
    for n, name in enumerate(["Zoë", "学生", 'Doe, "J"', "=1+1"]):
        score(enrol(minus, f"learner{n}", name=name), lesson, 1)

    assert b"".join(teach.get(CSV).streaming_content).startswith(b"\xef\xbb\xbfname,email,class,")
    rows = csv_rows(teach.get(CSV))
    assert {row["name"] for row in rows} == {"Zoë", "学生", 'Doe, "J"', "'=1+1"}
    assert [(row["class"], row["mean_score"]) for row in rows] == [("'-A", "50")] * 4
    answers = csv_rows(teach.get(f"{REPORT}answers.csv"))
    assert [(row["question"], row["answer"], row["right"]) for row in answers] == [
        ("'@sum?", "", "0"),
        ("Question 1?", "Right 1", "1"),
    ] * 4


def test_pages_and_csv_give_the_same_moment_and_name_the_zone(course, learner, instructor, teach):
    User.objects.filter(pk=instructor.pk).update(time_zone="Asia/Kolkata")
    attempt = score(learner, make_lesson(course, body=quiz(1)), 1)
    Attempt.objects.update(submitted_at=datetime(2026, 3, 1, 20, tzinfo=UTC))
    rebuild_course(course.pk)

    for page in "", f"learners/{learner.pk}/", f"attempts/{attempt.pk}/":
        assert "2 March 2026, 01:30 IST" in words(soup_of(teach.get(REPORT + page)))
    assert csv_rows(teach.get(CSV))[0]["last_active"] == "2026-03-02T01:30:00+05:30"
    assert (
        csv_rows(teach.get(f"{REPORT}answers.csv"))[0]["submitted"] == "2026-03-02T01:30:00+05:30"
    )


def test_five_hundred_learners_take_no_more_queries_than_ten(course, red, teach):
    lessons = [make_lesson(course, f"L{n}", quiz(1) if n < 10 else "Text") for n in range(40)]

    def queries_after_adding(numbers):
        users = User.objects.bulk_create(User(email=f"{n}@example.com") for n in numbers)
        Role.objects.bulk_create(
            Role(course=course, user=u, kind="learner", course_class=red) for u in users
        )
        Completion.objects.bulk_create(Completion(learner=u, lesson=lessons[0]) for u in users)
        done = {"revision_id": lessons[0].published_id, "submitted_at": timezone.now()}
        Attempt.objects.bulk_create(
            Attempt(learner=u, lesson=lessons[0], number=1, **done) for u in users
        )
        write_standings(course.pk, [user.pk for user in users], TICKS, QUIZZES)
        with CaptureQueriesContext(connection) as queries:
            teach.get(REPORT), teach.get(f"{REPORT}grid/")
            assert len(csv_rows(teach.get(CSV))) == numbers.stop
        return len(queries)

    assert queries_after_adding(range(10)) >= queries_after_adding(range(10, 500))


def test_batches_lose_and_repeat_nobody(course, red, teach, monkeypatch):
    lesson = make_lesson(course, body=quiz(1))
    for n in range(5):
        score(enrol(red, f"learner{n}"), lesson, n % 2)
    whole = [csv_rows(teach.get(REPORT + name)) for name in ("progress.csv", "answers.csv")]

    monkeypatch.setattr(downloads, "BATCH", 2)

    assert [csv_rows(teach.get(REPORT + name)) for name in ("progress.csv", "answers.csv")] == whole
    assert [len(rows) for rows in whole] == [5, 5]


def everything_shown(client, *pages):
    responses = [client.get(page) for page in pages]
    assert [response.status_code for response in responses] == [200] * len(pages)
    return "".join(response.getvalue().decode() for response in responses)


def test_an_instructor_sees_nothing_of_a_course_that_they_only_take(
    course, instructor, teach, learner
):
    other = make_course("other", title="Secret course")
    others = other.classes.create(name="Secret class")
    give_role(instructor, other, "learner", others)
    give_role(learner, other, "learner", others)
    score(learner, make_lesson(course, body=quiz(2)), 1, 1)
    theirs = make_lesson(other, "Secret lesson", quiz(2))
    attempt, outsider = score(learner, theirs, 1, 0), enrol(others, "secret")

    shown = everything_shown(teach, "/teach/", REPORT, CSV, f"{REPORT}learners/{learner.pk}/")

    assert "secret" not in shown.lower()
    assert figures(soup_of(teach.get(REPORT)))["Mean first score"] == "100%"
    for address in (
        *("/teach/other/", "/teach/other/progress.csv", f"/teach/other/attempts/{attempt.pk}/"),
        *(f"{REPORT}attempts/{attempt.pk}/", f"{REPORT}learners/{outsider.pk}/"),
        f"{REPORT}?class={others.pk}",
    ):
        assert teach.get(address).status_code == 404, address


def test_a_class_instructor_sees_that_class_alone(course, red, blue, tutor):
    course.topics = {"Basics": 1}
    course.save()
    lesson = with_lab(make_lesson(course, body=quiz(1), front="topic: Basics"))
    score(enrol(red, "own"), lesson, 1)
    for outsider in enrol(blue, "outsider1"), make_user("outsider2"):
        attempt = score(outsider, lesson, 0)
        LabAttempt.objects.create(learner=outsider, lesson=lesson, lab="sum", mistake="header")
    pages = ["", "grid/", "questions/", "questions/tools/", "questions/tools/regrade/", "labs/"]
    pages += ["readiness/", "progress.csv", "answers.csv", "classes/", f"classes/{red.pk}/"]
    client = client_of(tutor)

    shown = everything_shown(client, "/teach/", *(REPORT + page for page in pages))

    assert "own@example.com" in shown
    assert "outsider" not in shown.lower()
    assert "Blue" not in shown
    assert "Nobody has tried a lab" in shown
    assert figures(soup_of(client.get(f"{REPORT}questions/tools/")))["Right"] == "1 of 1"
    for page in f"?class={blue.pk}", f"classes/{blue.pk}/", f"attempts/{attempt.pk}/":
        assert client.get(REPORT + page).status_code == 404


def test_labs_show_success_and_the_commonest_mistakes(course, red, teach):
    lesson = with_lab(make_lesson(course))
    for handle, mistakes in ("ann", ["header", "header", "scope", ""]), ("bo", ["header"]):
        person = enrol(red, handle)
        for mistake in mistakes:
            person.lab_attempts.create(
                lesson=lesson, lab="sum", success=not mistake, mistake=mistake
            )
    person.lab_attempts.create(lesson=lesson, lab="removed", mistake="version")

    page = soup_of(teach.get(f"{REPORT}labs/"))

    assert table(page, ".bars") == [
        ["Header missing or different from the body", "2", "3"],
        ["Token with too little scope", "1", "1"],
    ]
    assert table(page, ".scroll")[0][1:4] == ["1 of 2", "50%", "4"]


def test_readiness_is_shown_per_class(course, red, blue, teach):
    course.topics = {"Basics": 3}
    course.save()
    lesson = make_lesson(course, body=quiz(4), front="topic: Basics")
    score(enrol(red, "ann"), lesson, 1, 0, 0, 0)
    enrol(red, "absent")
    score(enrol(blue, "bo"), lesson, 1, 1, 1, 1)

    page = soup_of(teach.get(f"{REPORT}readiness/", {"class": red.pk}))

    assert table(page, "[aria-label=Topics]") == [["Basics", "3", "1", "25%", "1"]]
    assert table(page) == [["Absent", "0%", "–", "0 of 4"], ["Ann", "25%", "25%", "4 of 4"]]


@pytest.mark.parametrize(("access", "says_so"), [("public", True), ("invited", False)])
def test_the_report_says_when_anyone_can_see_a_key(course, red, teach, access, says_so):
    course.access = access
    course.save()
    enrol(red, "ann")

    assert ("anyone can see a practice quiz’s key" in teach.get(REPORT).text) == says_so


def test_work_in_a_lesson_between_two_published_ones_does_not_count(course, learner, teach):
    first, withdrawn, _ = (make_lesson(course, title, quiz(1)) for title in "ABC")
    score(learner, first, 1)
    score(learner, withdrawn, 0)
    complete(learner, first, withdrawn)
    withdrawn.archived = True
    withdrawn.save()

    [row] = csv_rows(teach.get("/teach/demo/progress.csv"))

    assert (row["completed"], row["lessons"], row["mean_score"]) == ("1", "2", "100")
