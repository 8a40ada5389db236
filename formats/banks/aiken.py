"""Aiken: a question, lettered choices, then `ANSWER: B`.

A common extension is read too: a type above the question, several keys, and feedback below.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase

from formats.banks import questions
from formats.banks.bank import Contents, Entry
from formats.to_markdown import from_plain
from markup.document import Accepted, Choice, Question
from markup.quiz import QuestionError

OPTION = re.compile(r"\(?([A-Za-z])[.)]\s+(.*)")
ANSWER = re.compile(r"^[ \t]*+answers?[ \t]*+:[ \t]*+(.*)", re.I | re.M)
FEEDBACK = re.compile(r"(?:feedback:|explanation:|gfeed\.)\s*(.*)", re.I)
READABLE = {"", "multichoice", "truefalse", "shortanswer"}
KINDS = {*READABLE, "essay", "description", "cloze", "numerical", "order", "matching"} - {""}


@dataclass
class Block:
    line: int
    kind: str = ""
    prompt: list[str] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    feedback: list[str] = field(default_factory=list)


def recognise(text: str) -> bool:
    return bool(ANSWER.search(text) and re.search(r"^[ \t]*+\(?A[.)]\s", text, re.I | re.M))


def read(text: str) -> Contents:
    blocks: list[Block] = []
    gap = True
    for number, written in enumerate(text.split("\n"), start=1):
        line = written.strip()
        if line and not (blocks and _add(blocks[-1], written.rstrip(), gap)):
            kind = line.lower() if line.lower() in KINDS else ""
            blocks.append(Block(number, kind, [] if kind else [line]))
        gap = not line
    # The extension lists Moodle's categories under this word.
    blocks = [block for block in blocks if block.prompt[:1] != ["category"]]
    title = ""
    if len(blocks) > 1 and blocks[0] == Block(blocks[0].line, prompt=blocks[0].prompt[:1]):
        title = blocks.pop(0).prompt[0]
    return Contents(title, [Entry(block.line, partial(_question, block)) for block in blocks])


def _add(block: Block, written: str, after_gap: bool) -> bool:
    """Give a line to the question above it. False means that it starts the next one."""
    line = written.strip()
    option = OPTION.fullmatch(line)
    if answer := ANSWER.match(line):
        block.answers.append(answer[1])
    elif feedback := FEEDBACK.match(line):
        block.feedback.append(feedback[1])
    elif block.answers:
        return False
    elif option and block.prompt and (block.options or option[1] in "Aa"):
        block.options.append((option[1].upper(), option[2]))
    elif after_gap:
        return False
    elif block.options:
        block.options.append(("", line))  # a broken choice, or a question that lost its key
    else:
        block.prompt.append(written)
    return True


def _question(block: Block) -> Question:
    if block.kind not in READABLE:
        raise questions.unsupported(block.kind)
    if len(block.answers) != 1:
        raise QuestionError("It needs one ANSWER: line, under its choices.")
    prompt, answer = from_plain("\n".join(block.prompt)), block.answers[0]
    explanation = questions.paragraphs(*map(from_plain, block.feedback))
    if block.kind == "shortanswer":
        if re.search(r"\d,\d", answer):
            raise QuestionError("Its answer may be one number or two. Put a space after a comma.")
        answers = [Accepted(text) for text in answer.split(",") if text.strip()]
        return questions.blank_question(prompt, answers, explanation)
    # Without its choices, F could as well be the letter of one.
    truth = questions.truth_of(answer) if len(answer) > 1 or block.kind == "truefalse" else None
    if not block.options and truth is not None:
        return questions.true_or_false(prompt, truth, explanation)
    labels = [label for label, _ in block.options]
    if not labels or labels != list(ascii_uppercase[: len(labels)]):
        raise QuestionError("Its choices must be one line each, lettered A, B, C in order.")
    key = set(re.split(r"[\s,;]+", answer.upper().strip("(). ")))
    if not key <= set(labels):
        raise QuestionError(f"Its answer “{answer[:40]}” is not a letter from A to {labels[-1]}.")
    choices = [Choice(from_plain(text, item=True), label in key) for label, text in block.options]
    return questions.choice_question(prompt, choices, explanation)
