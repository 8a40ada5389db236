"""Quizzes that can be passed without knowing anything."""

from collections.abc import Callable, Collection, Iterator
from math import exp, lgamma, log
from statistics import fmean

from markup.document import Document, Question

# A habit is reported when chance would show it in fewer quizzes than this.
UNLIKELY = 0.005


def find_giveaways(lessons: Collection[Document]) -> Iterator[str]:
    """Describe each habit of the right choices that chance does not explain."""
    every = [question for lesson in lessons for question in lesson.questions]
    fixed = [q for lesson in lessons if not lesson.front.quiz.shuffle for q in lesson.questions]
    habits: list[tuple[str, list[Question], Callable[[Question], int | None]]] = [
        ("the longest", every, lambda question: _extreme(question, max)),
        ("the shortest", every, lambda question: _extreme(question, min)),
        ("the first", fixed, lambda question: 0),
        ("the last", fixed, lambda question: len(question.choices) - 1),
    ]
    for name, questions, guess in habits:
        single = [question for question in questions if len(question.key) == 1]
        guessable = [question for question in single if guess(question) is not None]
        hits = len([question for question in guessable if guess(question) in question.key])
        chances = [1 / len(question.choices) for question in guessable]
        if hits >= 1.5 * sum(chances) and _chance_of_at_least(hits, chances) < UNLIKELY:
            yield (
                f"The right choice is {name} in {hits} of {len(single)} questions "
                f"({hits / len(single):.0%}), where chance gives {fmean(chances):.0%}. "
                "A learner can score by that alone."
            )


def _extreme(question: Question, pick: Callable[[list[int]], int]) -> int | None:
    lengths = [len(choice.text) for choice in question.choices]
    return lengths.index(pick(lengths)) if lengths.count(pick(lengths)) == 1 else None


def _chance_of_at_least(hits: int, chances: list[float]) -> float:
    """The binomial tail at the mean chance, summed in logarithms so that nothing overflows."""
    count = len(chances)
    mean = sum(chances) / count if count else 1
    if mean >= 1:
        return 1
    return sum(
        exp(
            lgamma(count + 1)
            - lgamma(k + 1)
            - lgamma(count - k + 1)
            + k * log(mean)
            + (count - k) * log(1 - mean)
        )
        for k in range(hits, count + 1)
    )
