"""Questions that cannot be answered, and quizzes that can be passed without knowing anything."""

from collections.abc import Callable, Iterator
from math import exp, lgamma, log
from statistics import fmean

from markup.document import Problem, Question

# A habit is reported when chance would show it in fewer quizzes than this.
UNLIKELY = 0.005


def check_choices(questions: list[Question]) -> list[Problem]:
    """Letter case may be the very point of a question, so only spacing is ignored."""
    problems = []
    for question in questions:
        shown = [_as_shown(choice.html) for choice in question.choices]
        if twin := next((c for n, c in enumerate(question.choices) if shown[n] in shown[:n]), None):
            message = f"Two choices read “{twin.text[:80]}”. Make them differ, or remove one."
            problems.append(Problem(question.line, message))
    return problems


def _as_shown(html: str) -> str:
    return html if "<code" in html else " ".join(html.split())


def find_giveaways(questions: list[Question], shuffled: bool = True) -> Iterator[str]:
    single = [question for question in questions if len(question.key) == 1]
    habits: dict[str, Callable[[Question], int | None]] = {
        "the longest": lambda question: _extreme(question, max),
        "the shortest": lambda question: _extreme(question, min),
    }
    if not shuffled:
        habits["the first"] = lambda question: 0
        habits["the last"] = lambda question: len(question.choices) - 1
    for name, guess in habits.items():
        guessable = [question for question in single if guess(question) is not None]
        hits = sum(guess(question) in question.key for question in guessable)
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
