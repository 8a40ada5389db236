from fractions import Fraction

from hypothesis import example, given
from hypothesis import strategies as st

from markup.document import Choice, Question, QuizRules
from quizzes.grading import is_right, percent, set_score
from quizzes.models import Answer, Attempt, QuestionVersion
from quizzes.sheets import draw, drawn_count


@given(st.lists(st.booleans(), min_size=2, max_size=6).filter(any))
def test_exactly_one_set_of_picks_is_right(marks):
    question = Question("?", tuple(Choice(str(n), right) for n, right in enumerate(marks)))
    indexes = range(len(marks))
    every_set = [[n for n in indexes if bits >> n & 1] for bits in range(2 ** len(marks))]

    assert [p for p in every_set if is_right(question, p)] == [[n for n in indexes if marks[n]]]


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(0, 1000))
@example([True] * 29 + [False] * 21, 580)  # 29 / 50 * 100 is below 58 in floating point
def test_shown_score_reaches_the_mark_exactly_when_passed(marks, tenths):
    attempt = Attempt(pass_mark=tenths / 10)

    set_score(attempt, [Answer(right=right) for right in marks])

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

    drawn = {version.position for version in draw(versions, rules, seed, seen)}

    assert len(drawn) == drawn_count(rules, {name: sections.count(name) for name in sections})
    for passed_over in set(range(len(sections))) - drawn - seen:
        rivals = {
            n for n in drawn if isinstance(wanted, int) or sections[n] == sections[passed_over]
        }
        assert not rivals & seen
