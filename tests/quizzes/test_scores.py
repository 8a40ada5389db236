from dataclasses import asdict
from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from markup.document import Question, QuizRules
from markup.quiz.lesson_settings import drawn_count
from quizzes.dealing import draw
from quizzes.marking import set_score
from quizzes.models import Answer, Attempt, QuestionVersion
from quizzes.scores import percent, points


def marked(credit, worth=1, voided=False):
    version = QuestionVersion(data=asdict(Question("?", points=worth)))
    return Answer(version=version, credit=Fraction(credit), voided=voided)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(0, 1000))
@example([True] * 29 + [False] * 21, 580)  # 29 / 50 * 100 is below 58 in floating point
def test_shown_score_reaches_the_mark_exactly_when_passed(marks, tenths):
    attempt = Attempt(pass_mark=tenths / 10)

    set_score(attempt, [marked(right) for right in marks])

    assert attempt.passed == (1000 * sum(marks) >= tenths * len(marks))
    assert attempt.passed == (Fraction(percent(attempt.score)) >= Fraction(tenths, 10))


@given(
    st.lists(st.sampled_from("ABC"), min_size=1, max_size=20),
    st.one_of(st.integers(1, 20), st.dictionaries(st.sampled_from("AB"), st.integers(1, 5))),
    st.sets(st.integers(0, 19)),
    st.integers(),
)
def test_draw_has_the_stated_size_and_takes_unseen_questions_first(sections, wanted, seen, seed):
    versions = [
        QuestionVersion(position=n, question_id=n, section=s) for n, s in enumerate(sections)
    ]
    rules = QuizRules(draw=wanted)

    drawn = {version.position for version in draw(versions, rules, seed, seen, voided=())}

    assert len(drawn) == drawn_count(rules, {name: sections.count(name) for name in sections})
    for passed_over in set(range(len(sections))) - drawn - seen:
        rivals = {
            n for n in drawn if isinstance(wanted, int) or sections[n] == sections[passed_over]
        }
        assert not rivals & seen


@given(
    st.lists(st.tuples(st.fractions(0, 1, max_denominator=9), st.integers(1, 500), st.booleans()))
)
def test_score_is_the_share_of_the_points_that_count(rows):
    attempt = Attempt(pass_mark=0)

    set_score(attempt, [marked(credit, cents / 100, voided) for credit, cents, voided in rows])

    counted = [(credit, cents) for credit, cents, voided in rows if not voided]
    assert attempt.possible * 100 == sum(cents for _, cents in counted)
    assert attempt.earned * 100 == sum(credit * cents for credit, cents in counted)
    assert attempt.passed == bool(counted)
    assert (points(attempt.earned) == points(attempt.possible)) == all(c == 1 for c, _ in counted)


def test_thirds_add_up_to_the_pass_mark():
    attempt = Attempt(pass_mark=50)

    set_score(attempt, [marked("1/3"), marked("1/3"), marked("1/3"), marked(1)])

    assert (attempt.points, attempt.passed) == ("2 of 4", True)


@given(st.sets(st.integers(0, 9)), st.one_of(st.integers(1, 10), st.just({"A": 3})), st.integers())
def test_draw_deals_no_void_question(voided, wanted, seed):
    versions = [QuestionVersion(position=n, question_id=n, section="AB"[n % 2]) for n in range(10)]
    rules, left = QuizRules(draw=wanted), [v.section for v in versions if v.position not in voided]

    drawn = {version.position for version in draw(versions, rules, seed, (), voided)}

    assert not drawn & voided
    assert len(drawn) == drawn_count(rules, {name: left.count(name) for name in left})
