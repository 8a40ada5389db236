"""GIFT, Moodle's plain-text format: `Question {=right ~wrong#feedback}`."""

import re
from collections.abc import Iterator
from functools import partial

from formats.banks import bank
from formats.banks.text import from_html, from_markdown, from_plain
from markup.document import Choice, Question
from markup.quiz import QuestionError

# Escaped characters are moved out of the way, to code points that `normalise` has cleared.
ESCAPES = {character: chr(0xFDD0 + index) for index, character in enumerate("\\~=#{}:n")}
RESTORE = {ord(hidden): "\n" if shown == "n" else shown for shown, hidden in ESCAPES.items()}
FORMAT = re.compile(r"\s*\[(html|markdown|plain|moodle)\]", re.I)
CONVERTERS = {"html": from_html, "markdown": from_markdown}
ANSWER = re.compile(r"([=~])\s*(?:%(-?\d+(?:[.,]\d+)?)%)?([^=~]*)")
TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read(text: str) -> bank.Contents:
    hidden = re.sub(r"\\([\\~=#{}:n])", lambda match: ESCAPES[match[1]], text)
    blocks = list(_blocks(hidden))
    title = ""
    if len(blocks) > 1 and not re.search("[{\n]|::", blocks[0][1]):
        title = blocks.pop(0)[1].translate(RESTORE)
    return bank.Contents(title, [(line, partial(_question, block)) for line, block in blocks])


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Questions are set apart by blank lines, though not by one inside or before the braces."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), start=1)
        if not line.lstrip().upper().startswith(("//", "$CATEGORY:"))
    ]
    block: list[str] = []
    start, inside, gap = 0, False, False
    for number, line in lines:
        line = line.strip()
        if not line:
            gap = True
            continue
        goes_on = line[0] in "=~#}" if inside else line[0] == "{" and "}" not in "".join(block[-1:])
        if block and not goes_on and (gap or (line.startswith("::") and not inside)):
            yield start, "\n".join(block)
            block, inside = [], False
        start = start if block else number
        block.append(line)
        inside = line.rfind("{") > line.rfind("}") or (inside and "}" not in line)
        gap = False
    if block:
        yield start, "\n".join(block)


def _question(block: str) -> Question:
    block = re.sub(r"\A::.*?::", "", block, flags=re.S)
    if "{" not in block and "}" not in block:
        raise QuestionError("It has no answers in braces, so it is only a description.")
    parts = re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", block)
    if not parts:
        raise QuestionError("It needs exactly one pair of braces. Write any other as \\{ or \\}.")
    before, body, after = parts.groups()
    form = found[1] if (found := FORMAT.match(before)) else ""
    prompt = _text(f"{before}_____{after}" if after.strip() else before, form)
    body, _, general = body.strip().partition("####")
    explanation = _text(general, form)
    if not body.strip():
        raise bank.unsupported("essay")
    if body.startswith("#"):
        raise bank.unsupported("numerical")
    word, _, feedback = body.partition("#")
    if_wrong, _, if_right = feedback.partition("#")
    if (truth := TRUTH.get(word.strip().upper())) is not None:
        notes = _text(if_right, form), _text(if_wrong, form)
        return bank.true_or_false(prompt, truth, explanation, notes if truth else notes[::-1])
    return _with_answers(prompt, body, explanation, form)


def _with_answers(prompt: str, body: str, explanation: str, form: str) -> Question:
    if body[0] not in "=~":
        if "=" in body or "~" in body:
            raise QuestionError("Each answer must start with = or ~.")
        body = f"={body}"
    _check_unescaped(body)
    answers = ANSWER.findall(body)
    credits = [float(w.replace(",", ".") or 100 * (sign == "=")) for sign, w, _ in answers]
    texts = [text.partition("#")[::2] for _, _, text in answers]
    if "~" not in body:
        if "->" in body and len(answers) > 1:
            raise bank.unsupported("matching")
        full = [pair for pair, credit in zip(texts, credits, strict=True) if credit > 99.9]
        notes = bank.paragraphs(*(_text(note, form) for _, note in full), explanation)
        return bank.moodle_blank(prompt, [text.translate(RESTORE) for text, _ in full], notes)
    if "=" in body and sum(float(w or 0) for w in re.findall(r"~\s*%(\d+)", body)) >= 97:
        raise QuestionError(
            "Its weighted answers add up to 100%, yet one has =. Write that as \\=."
        )
    rights = bank.right_by_credit(credits, single=True if "=" in body else None)
    choices = (
        Choice(_text(text, form, inline=True), right, _text(note, form))
        for (text, note), right in zip(texts, rights, strict=True)
    )
    return bank.choice_question(prompt, choices, explanation)


def _check_unescaped(body: str) -> None:
    """With one answer to a line, the = in `~x = 1` would make " 1" the right choice."""
    lines = [line for line in body.split("\n") if line.startswith(("=", "~"))]
    if len(lines) > 1 and any("=" in line[1:] and "~" not in line[1:] for line in lines):
        raise QuestionError("An answer has = inside it. Write that as \\=.")


def _text(text: str, form: str, inline: bool = False) -> str:
    """An answer has the question's format unless it names its own."""
    if own := FORMAT.match(text):
        form, text = own[1], text[own.end() :]
    if form.lower() not in CONVERTERS:
        text = text.replace("\n", " ")  # only \n breaks a line
    return CONVERTERS.get(form.lower(), from_plain)(text.translate(RESTORE), inline)
