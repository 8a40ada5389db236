from collections import Counter
from statistics import correlation

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teaching.reports.statistics import correlate, cronbach_alpha
from tests.factories import lesson_source, make_lesson, publish, quiz
from tests.teaching.school import answer, enrol, figures, score, soup_of, table, words

PAGE = "/teach/demo/questions/tools/"
# Totals 3,3,3,2,2,2,1,1,0,0 have variance 1.21, and the questions 0.21, 0.24 and 0.24, so alpha
# is 3/2 * (1 - 0.69/1.21) = 0.645. The first question's covariance with the rest is 0.9 - 0.7 * 1,
# and the rest's variance 0.6, so its correlation is 0.2 / √(0.21 * 0.6) = 0.563. Likewise
# 0.14 / √(0.24 * 0.69) = 0.344 and 0.18 / √(0.24 * 0.61) = 0.470.
MATRIX = ["111", "111", "111", "110", "110", "101", "100", "010", "000", "000"]


def sit(course_class, lesson, rows):
    for n, row in enumerate(rows):
        person = enrol(course_class, f"learner{n}")
        score(person, lesson, *map(int, row))
    return person


def items(response):
    return soup_of(response).select(".item")


def test_statistics_equal_those_worked_out_by_hand_and_ignore_retries(course, red, teach):
    lesson = make_lesson(course, body=quiz(3))
    score(sit(red, lesson, MATRIX), lesson, 1, 1, 1)

    response = teach.get(PAGE)

    assert figures(soup_of(response))["Cronbach’s alpha"] == "0.645"
    assert [figures(item) for item in items(response)] == [
        {"Right": "70%", "Item-rest correlation": "0.563"},
        {"Right": "60%", "Item-rest correlation": "0.344"},
        {"Right": "40%", "Item-rest correlation": "0.470"},
    ]
    assert table(items(response)[0], "") == [
        *(["A Right 1 Right", "7"], ["B Wrong 1a", "3"]),
        *(["C Wrong 1b", "0"], ["D Wrong 1c", "0"]),
    ]
    assert not soup_of(response).select(".item .notice")


def test_too_few_answers_are_named_instead_of_a_figure(course, red, teach):
    sit(red, make_lesson(course, body=quiz(3)), MATRIX[1:])

    assert figures(soup_of(teach.get(PAGE))).items() >= {
        ("Cronbach’s alpha", "Too few answers"),
        ("Item-rest correlation", "Too few answers: it needs 10"),
        ("Right", "6 of 9"),
    }


def test_marks_that_never_vary_give_no_figure(course, red, teach):
    sit(red, make_lesson(course, body=quiz(4)), ["1100"] * 10)

    shown = figures(soup_of(teach.get(PAGE)))

    assert shown["Cronbach’s alpha"] == "Scores do not vary"
    assert shown["Item-rest correlation"] == "None: the marks do not vary"


def test_alpha_is_one_when_every_question_agrees():
    assert cronbach_alpha(Counter({(True,) * 3: 4, (False,) * 3: 6})) == pytest.approx(1)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(5, 20)), min_size=2))
def test_a_correlation_of_counted_cases_is_that_of_the_single_cases(cases):
    flags, scores = zip(*((flag, score) for flag, score, n in cases for _ in range(n)), strict=True)
    varies = len(set(flags)) > 1 and len(set(scores)) > 1

    assert correlate(cases) == (pytest.approx(correlation(flags, scores)) if varies else None)


@pytest.mark.parametrize(
    ("rows", "flag"),
    [
        (["0111"] * 5 + ["1000"] * 7, "Stronger learners pick B: check the key."),
        (["0111", "0111"], "Most learners pick B: check the key, or teach this again."),
    ],
)
def test_a_wrong_key_is_flagged_on_the_quiz_and_in_the_list(course, red, teach, rows, flag):
    sit(red, make_lesson(course, body=quiz(4)), rows)

    assert words(items(teach.get(PAGE))[0].select_one(".notice")) == flag
    assert f"{flag} Tools, question 1" in words(soup_of(teach.get("/teach/demo/questions/")))


def test_picks_follow_a_choice_by_its_text_into_a_new_revision(course, red, teach):
    lesson = make_lesson(course, body="<quiz>\nWhich?\n- [x] One\n- [ ] Two\n- [ ] Three\n</quiz>")
    answer(enrol(red, "ann"), lesson, "Two")
    answer(enrol(red, "bo"), lesson, "Three")
    publish(
        lesson, lesson_source("Tools", "<quiz>\nWhich?\n- [ ] Two\n- [ ] Four\n- [x] One\n</quiz>")
    )

    assert table(items(teach.get(PAGE))[0], "") == [
        *(["A Two", "1"], ["B Four", "0"], ["C One Right", "0"]),
        ["A choice that has since changed", "1"],
    ]


def test_typed_answers_are_counted_and_stay_text(course, red, teach):
    lesson = make_lesson(course, body="<quiz>\nThe [[host]] runs clients.\n</quiz>")
    for n, text in enumerate(["Host", " host", "<b>server</b>"]):
        answer(enrol(red, f"learner{n}"), lesson, [text])

    assert table(items(teach.get(PAGE))[0], "") == [
        ["host Right", "2"],
        ["<b>server</b> Accept <b>server</b> …", "1"],
    ]


def test_drawn_questions_have_no_alpha(course, red, teach):
    sit(red, make_lesson(course, body=quiz(3), front="quiz: {draw: 2}"), MATRIX)

    assert figures(soup_of(teach.get(PAGE)))["Cronbach’s alpha"] == "Questions differ by learner"


def test_the_count_of_first_attempts_agrees_with_the_list_after_a_rewrite(course, red, teach):
    lesson = make_lesson(course, body=quiz(1))
    sit(red, lesson, ["1", "0"])
    publish(lesson, lesson_source("Tools", "<quiz>\nA [[host]] runs clients.\n</quiz>"))

    assert table(soup_of(teach.get("/teach/demo/questions/")), "main")[0][2] == "1 of 2"
    assert figures(soup_of(teach.get(PAGE)))["First attempts"] == "2"


def test_a_void_question_counts_in_neither_the_rest_nor_alpha(course, red, teach):
    lesson = make_lesson(course, body=quiz(4))
    sit(red, lesson, [row + str(n % 2) for n, row in enumerate(MATRIX)])
    lesson.questions.filter(versions__position=3).update(voided=True)

    response = teach.get(PAGE)

    assert figures(soup_of(response))["Cronbach’s alpha"] == "0.645"
    assert [figures(item)["Item-rest correlation"] for item in items(response)] == [
        *("0.563", "0.344", "0.470", "Not counted")
    ]


def test_a_confusing_question_is_listed_before_one_that_is_only_hard(course, red, teach):
    lesson = make_lesson(course, body=quiz(4))
    for n in range(12):
        strong, guess = n < 6, "abc"[n % 3]
        picks = ["Right 2", "Right 3", f"Wrong 4{guess}"] if strong else ["Right 4"]
        answer(enrol(red, f"learner{n}"), lesson, f"Wrong 1{guess}", *picks)

    flags = soup_of(teach.get("/teach/demo/questions/")).select(".flags b")

    assert [words(flag) for flag in flags] == [
        "Stronger learners get this wrong more often: check the wording.",
        "Most learners get this wrong: teach it again.",
    ]
