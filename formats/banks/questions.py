"""The kinds of question that readers build. Texts are Markdown, and typed answers are plain."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from markup.document import Accepted, Choice, Question, Stem
from markup.limits import MAX_CHOICES
from markup.quiz import QuestionError
from markup.quiz.blanks import write_blank
from markup.quiz.reading import ARROW

GAP = re.compile(r"(?:\\?_){3,}")
SEPARATORS = "|;/¦"
# As people type them, and as a spreadsheet in each language saves its own TRUE and FALSE.
TRUE = "true t yes y wahr w richtig ja vrai v oui verdadero sí vero verdadeiro sim waar sant sand "
TRUE += "sann tosi prawda pravda igaz doğru истина верно да 正确 对 是"
FALSE = "false f no n falsch nein faux non falso não onwaar nee falskt falsk usann epätosi fałsz "
FALSE += "nepravda hamis yanlış ложь неверно нет 错误 错 否"
TRUTH = dict.fromkeys(TRUE.upper().split(), True) | dict.fromkeys(FALSE.upper().split(), False)


def truth_of(answer: str) -> bool | None:
    return TRUTH.get(answer.strip(". ").upper())


def unsupported(kind: str) -> QuestionError:
    return QuestionError(f"Parley does not read “{kind[:40]}” questions from this format.")


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def choice_question(prompt: str, offered: Iterable[Choice], explanation: str = "") -> Question:
    choices = tuple(islice(offered, MAX_CHOICES + 1))
    if len(choices) > MAX_CHOICES:
        raise QuestionError(f"It has more than {MAX_CHOICES} choices.")
    if len(choices) < 2:
        raise QuestionError("It has fewer than two choices.")
    if not any(choice.right for choice in choices):
        raise QuestionError("No choice is marked right.")
    partial = any(choice.credit is not None for choice in choices)
    return Question(prompt, choices, explanation=explanation, partial=partial)


def true_or_false(
    prompt: str, answer: bool, explanation: str = "", feedback: tuple[str, str] = ("", "")
) -> Question:
    choices = Choice("True", answer, feedback[0]), Choice("False", not answer, feedback[1])
    return Question(prompt, choices, explanation=explanation)


def blank_question(prompt: str, answers: Sequence[Accepted], explanation: str = "") -> Question:
    """The blank takes the place of a run of underscores, or else follows the prompt."""
    blank = tuple(replace(each, text=" ".join(each.text.split())) for each in answers)
    written = "".join(each.text for each in blank)
    if not written:
        raise QuestionError("It has no answer that earns a mark.")
    if not any(each.credit == 100 for each in blank):
        raise QuestionError("None of its answers earns the full mark.")
    if "[" in written or "]" in written:
        raise QuestionError("Its answer has a square bracket, which a blank cannot hold.")
    if not prompt:
        raise QuestionError("It has no text.")
    unused = next((mark for mark in SEPARATORS if mark not in written), SEPARATORS[0])
    separator = unused if len(blank) > 1 else ""
    around = GAP.split(prompt)
    if len(around) != 2:
        around = [f"{prompt}\n\n", ""]
    return Question(
        write_blank(blank, separator).join(around),
        blanks=(blank,),
        explanation=explanation,
        kind="text",
        partial=any(each.credit < 100 for each in blank),
        separator=separator,
    )


def matching_question(prompt: str, pairs: Sequence[tuple[str, str]]) -> Question:
    """A pair with nothing on the left is a spare."""
    if not all(partner for _, partner in pairs):
        raise QuestionError("One of its items has nothing to be matched with.")
    if len(pairs) > MAX_CHOICES:
        raise QuestionError(f"It has more than {MAX_CHOICES} pairs.")
    spares_last = sorted(pairs, key=lambda pair: not pair[0])
    partners = list(dict.fromkeys(partner for _, partner in spares_last))
    stems = [Stem(_hide_arrows(stem), partners.index(partner)) for stem, partner in pairs if stem]
    choices = [Choice(_hide_arrows(partner)) for partner in partners]
    return Question(prompt, tuple(choices), stems=tuple(stems), kind="matching")


def ordering_question(prompt: str, steps: Sequence[str]) -> Question:
    choices = tuple(Choice(step, place=place) for place, step in enumerate(steps))
    return Question(prompt, choices, kind="ordering")


def _hide_arrows(text: str) -> str:
    """An arrow of the text's own must not be taken for the one that joins a pair."""
    entities = {"->": "-&gt;", "→": "&rarr;"}
    return ARROW.sub(lambda match: entities.get(match[0], match[0]), text)
