"""One row of a spreadsheet as a question. A key that could mean two things is not guessed."""

import re
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS
from typing import Self

from formats.banks import questions
from formats.to_markdown import from_html, from_plain
from markup.document import Accepted, Choice, Question
from markup.quiz import QuestionError

OTHER_KINDS = re.compile("essay|match|order|numeric|cloze|description", re.I)
TRUE_OR_FALSE = re.compile(r"true|^t\W?f$|bool|yes", re.I)
TYPED = re.compile("short|blank|fill", re.I)


@dataclass(frozen=True)
class Record:
    """A row's cells, by the names of their columns."""

    cells: dict[str, str]
    html: set[str]
    too_long: bool
    may_hide_choices: bool  # in columns that were not understood

    def cell(self, name: str) -> str:
        return self.cells.get(name, "")

    def text(self, name: str) -> str:
        return from_html(self.cell(name)) if name in self.html else from_plain(self.cell(name))


@dataclass
class Habits:
    """What the whole file shows of how its keys are meant."""

    zero_keys: bool = False  # so a 1 may well mean the second choice
    position_keys: bool = False  # so a 2 may mean the second choice, not the one that reads 2
    truth_letters: bool = False  # both T and F, so neither is a typed answer

    @classmethod
    def of(cls, records: list[Record]) -> Self:
        habits, truths = cls(), set()
        for record in records:
            answer, options = record.cell("answer"), _options(record.cells)
            if not options and len(answer) == 1:
                truths.add(questions.truth_of(answer))
            if options and answer not in options.values():
                if answer == "0" and "0" not in options:
                    habits.zero_keys = True
                if _is_position(answer, options):
                    habits.position_keys = True
        habits.truth_letters = truths >= {True, False}
        return habits


def question_from(record: Record, habits: Habits) -> Question:
    answer, options = record.cell("answer"), _options(record.cells)
    prompt, explanation = record.text("question"), record.text("explanation")
    if OTHER_KINDS.search(record.cell("type")):
        raise questions.unsupported(record.cell("type"))
    if record.too_long:
        raise QuestionError("It has more cells than the header. Quote text that holds a separator.")
    if not answer:
        raise QuestionError("Its answer is empty.")
    if options:
        key = _key(answer, options, habits)
        choices = [
            Choice(from_plain(option, item=True), label in key, record.text(f"feedback {label}"))
            for label, option in options.items()
        ]
        return questions.choice_question(prompt, choices, explanation)
    if (truth := _truth(record, habits)) is not None:
        return questions.true_or_false(prompt, truth, explanation)
    return questions.blank_question(prompt, [Accepted(answer)], explanation)


def _truth(record: Record, habits: Habits) -> bool | None:
    """The key of a row without choices, or None if its answer is to be typed."""
    answer, prompt, kind = record.cell("answer"), record.cell("question"), record.cell("type")
    truth = questions.truth_of(answer)
    if TRUE_OR_FALSE.search(kind):
        if truth is None and answer not in ("0", "1"):
            raise QuestionError(f"Its answer “{answer[:40]}” is neither true nor false.")
        return truth or answer == "1"
    if answer.lower() in ("true", "false"):
        return truth
    if TYPED.search(kind) or questions.GAP.search(prompt):
        return None
    # "Which letter stands for force?" has the answer F too.
    asks = prompt.endswith(("?", ":", "="))
    if truth is not None and (len(answer) > 1 or habits.truth_letters or not asks):
        return truth
    if truth is not None or (answer in ("0", "1") and not asks):
        raise QuestionError(f"“{answer}” may mean true or false. Write that, or ___ for a blank.")
    if re.fullmatch("[A-Ha-h]", answer) or record.may_hide_choices:
        raise QuestionError("It has no choices in columns a, b, c, and no ___ to mark a blank.")
    return None


def _is_position(answer: str, options: dict[str, str]) -> bool:
    return answer in map(str, range(len(options) + 1))


def _options(row: dict[str, str]) -> dict[str, str]:
    """Each choice under the label of its column. Letters typed into the cells are dropped."""
    columns = [name for name in row if name.startswith("choice ")]
    options = {name.removeprefix("choice "): row[name] for name in columns}
    if row.get("choices"):
        texts = enumerate(row["choices"].split("|"))
        options = {LETTERS[n] if n < 26 else str(n + 1): text.strip() for n, text in texts}
    # In the order of their labels, which a choice such as "Both A and B" relies on.
    labels = sorted(filter(options.get, options), key=lambda label: label.zfill(2))
    options = {label: options[label] for label in labels}
    own = {label: re.match(rf"\(?{label}[.)]\s+", text, re.I) for label, text in options.items()}
    if all(own.values()):
        return {label: options[label][found.end() :] for label, found in own.items() if found}
    return options


def _key(answer: str, options: dict[str, str], habits: Habits) -> set[str]:
    """The answer names columns or repeats a choice. If it could be either, both must agree."""
    by_text = {label for label, text in options.items() if text == answer} or {
        label for label, text in options.items() if text.casefold() == answer.casefold()
    }
    labels = {label: label for label in options if not habits.zero_keys or not label.isdigit()}
    first = 0 if "0" in options else 1
    labels |= {
        LETTERS[int(n) - first]: n for n in options if n.isdigit() and first <= int(n) < 26 + first
    }
    names = re.split(r"[\s,;|]+", answer.upper().strip("(). "))
    by_label = {labels[name] for name in names} if set(names) <= labels.keys() else set()
    if not by_text and not by_label and (truth := questions.truth_of(answer)) is not None:
        meanings = {label: questions.truth_of(text) for label, text in options.items()}
        if set(meanings.values()) == {True, False} and len(options) == 2:
            return {label for label in options if meanings[label] is truth}
    in_doubt = habits.position_keys and not by_label and _is_position(answer, options)
    if by_text and (in_doubt or (by_label and by_text != by_label)):
        raise QuestionError(
            f"Its answer “{answer}” is the label of one choice and the text of another. "
            "Write the right choice's letter in brackets, as (B)."
        )
    if not by_text and not by_label:
        raise QuestionError(
            f"Its answer “{answer[:40]}” is neither a choice's letter nor its text."
        )
    return by_label or by_text
