"""One module for each kind of question. Nothing outside them asks which kind it has."""

from markup.document import Question
from quizzes.kinds.base import Kind, Unmappable
from quizzes.kinds.choice import ChoiceKind
from quizzes.kinds.matching import MatchingKind
from quizzes.kinds.number import NumberKind
from quizzes.kinds.ordering import OrderingKind
from quizzes.kinds.text import TextKind

KINDS: dict[str, type[Kind]] = {
    "choice": ChoiceKind,
    "text": TextKind,
    "number": NumberKind,
    "matching": MatchingKind,
    "ordering": OrderingKind,
}


def kind_of(question: Question) -> Kind:
    return KINDS[question.kind](question)


def key_changed(old: Question, new: Question) -> bool:
    """Whether an answer could earn other points now. Mending a typo changes no key."""
    before = kind_of(old)
    try:
        after = kind_of(before.corrected(new, before.key))
    except Unmappable:
        return True
    same_worth = (old.points, old.partial) == (new.points, new.partial)
    return not same_worth or before.key_terms != after.key_terms
