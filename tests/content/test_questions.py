import re
from collections import Counter
from statistics import mean

import pytest
import yaml

from tests.content.course import BUILD_QUESTIONS, EXAM, FOLDER, LESSON_QUESTIONS, LESSONS

QUESTIONS = LESSON_QUESTIONS + EXAM.questions + BUILD_QUESTIONS
WEIGHTS = yaml.safe_load((FOLDER / "course.yml").read_text())["topics"]
REASON = re.compile(r"\b(because|since)\b|, (as|so that) ")


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def length_rank(question, choice):
    return sum(len(other.text) > len(choice.text) for other in question.choices)


# Each rates a choice without knowing the subject. A guesser picks among the best rated.
STRATEGIES = {
    "longest": lambda question, choice: len(choice.text),
    "second longest": lambda question, choice: length_rank(question, choice) == 1,
    "third longest": lambda question, choice: length_rank(question, choice) == 2,
    "shortest": lambda question, choice: -len(choice.text),
    "echoes the prompt": lambda question, choice: len(words(choice.text) & words(question.prompt)),
    "gives no reason": lambda question, choice: not REASON.search(choice.text),
    "has two steps": lambda question, choice: bool(re.search(r", (and|then) ", choice.text)),
}


def chance(question, rate):
    best = max(rate(question, choice) for choice in question.choices)
    return mean(choice.right for choice in question.choices if rate(question, choice) == best)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("questions", [LESSON_QUESTIONS, EXAM.questions, BUILD_QUESTIONS], ids=["lessons", "exam", "building"])
def test_guessing_by_style_scores_at_most_35_percent(questions, strategy):
    single = [question for question in questions if len(question.key) == 1]

    assert mean(chance(question, STRATEGIES[strategy]) for question in single) <= 0.35


def test_every_question_is_shuffled_and_explains_itself():
    for question in QUESTIONS:
        assert not question.keep_order, question.prompt
        assert question.explanation, question.prompt
        if question.kind == "choice":
            assert all(each.right or each.feedback for each in question.choices), question.prompt


def test_every_lesson_has_five_questions_and_every_topic_has_lessons():
    assert min(len(lesson.questions) for lesson in LESSONS.values()) >= 5
    assert {lesson.front.topic for lesson in LESSONS.values()} == set(WEIGHTS)


def test_exam_draws_sixty_by_weight_from_a_bank_of_twice_that():
    draw = EXAM.front.quiz.draw
    bank = Counter(question.section for question in EXAM.questions)

    assert draw == {topic: round(60 * weight / 100) for topic, weight in WEIGHTS.items()}
    assert sum(draw.values()) == 60
    assert all(bank[topic] >= 2 * count for topic, count in draw.items())


def test_no_question_is_asked_twice():
    prompts = Counter(question.prompt for question in QUESTIONS)

    assert [prompt for prompt, count in prompts.items() if count > 1] == []
