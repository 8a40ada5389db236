"""Reading an answer to one version of a question against a later version."""

from collections.abc import Sequence

from markup.document import Question
from quizzes.grading import is_right


class Unmappable(Exception):
    """Says why an old answer cannot be held to the new key."""


def find_choice(text: str, question: Question) -> int | None:
    """Choices are matched by text, never by position."""
    return next((n for n, choice in enumerate(question.choices) if choice.text == text), None)


def key_texts(question: Question) -> list[str]:
    return list(question.blanks) or sorted(c.text for c in question.choices if c.right)


def mark_again(picked: Sequence[int | str], shown: Question, current: Question) -> bool:
    """Mark what was picked in `shown` by the key of `current`, or raise `Unmappable`."""
    if len(shown.blanks) != len(current.blanks):
        raise Unmappable("its blanks have changed")
    if shown.blanks or not picked:
        return is_right(current, picked)
    mapped = []
    for text in (shown.choices[int(index)].text for index in picked):
        if (index := find_choice(text, current)) is None:
            raise Unmappable(f"the choice “{text}” is gone or reworded")
        mapped.append(index)
    if missing := set(key_texts(current)) - {choice.text for choice in shown.choices}:
        raise Unmappable(f"the right choice “{min(missing)}” was not offered")
    if len(shown.key) == 1 < len(current.key):
        raise Unmappable("it took one choice, and now needs several")
    return is_right(current, mapped)
