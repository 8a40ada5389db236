"""GIFT, Moodle's plain-text format: `Question {=right ~wrong#feedback}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from formats.banks import moodle_marking as marking
from formats.banks import questions
from formats.banks.bank import Contents, Entry
from formats.banks.moodle_export import embed_images, name_categories
from formats.banks.moodle_marking import Answer
from formats.to_markdown import FORMULA, from_moodle
from markup.document import Question
from markup.quiz import QuestionError

# Escaped characters are moved out of the way, to code points that `normalise` has cleared.
ESCAPES = {character: chr(0xFDD0 + index) for index, character in enumerate("\\~=#{}:n")}
RESTORE = {ord(hidden): "\n" if shown == "n" else shown for shown, hidden in ESCAPES.items()}
# In a formula, the \n of \neq or \nu is no line break.
N_COMMAND = re.compile(rf"{ESCAPES['n']}(?=(?:e|eq|eg|u|i|ot|otin|abla|leq|geq|mid)(?![a-z]))")
FORMAT = re.compile(r"\s*\[(html|markdown|plain|moodle)\]", re.I)
ANSWER = re.compile(r"([=~])\s*(?:%(-?\d+(?:[.,]\d+)?)%)?([^=~]*)")
TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}
ORDERING_OPTIONS = re.compile(
    r">\s*(?P<count>\d{1,4})\b"
    r"(?:[ \t]+(?P<select>ALL|EXACT|RANDOM|REL|CONTIGUOUS|CONTIG)\b)?"
    r"(?:[ \t]+(?:HORIZONTAL|HORI|H|VERTICAL|VERT|V|0|1)\b)?"
    r"(?:[ \t]+(?P<grading>(?:ALL_OR|ABS|REL|LONGEST)[A-Z_]*))?"
    r"(?:[ \t]+(?:SHOW|HIDE|TRUE|FALSE|YES|NO|0|1)\b)?"
    r"(?:[ \t]+(?:none|abc|ABCD|123|iii|IIII))?[ \t]*\n"
)


class Block(NamedTuple):
    line: int
    text: str
    category: str


@dataclass
class Texts:
    """Converts the texts of one question. Each has its format, unless it names another."""

    form: str = "moodle"
    differences: list[str] = field(default_factory=list)

    def convert(self, text: str, item: bool = False) -> str:
        form = self.form
        if own := FORMAT.match(text):
            form, text = own[1].lower(), text[own.end() :]
        if form in ("plain", "moodle") and "<pre" not in text:
            text = text.replace("\n", " ")  # only \n breaks a line
        text = FORMULA.sub(lambda formula: N_COMMAND.sub(r"\\n", formula[0]), text)
        text = embed_images(text.translate(RESTORE), {}, self.differences)
        return from_moodle(text, form, item)


def recognise(text: str) -> bool:
    return bool(re.search(r"\{\s*+(?:[=~#]|>\s*\d|(?:T|F|TRUE|FALSE)\s*+[#}])", text, re.I))


def read(text: str) -> Contents:
    hidden = re.sub(r"\\([\\~=#{}:n])", lambda match: ESCAPES[match[1]], text)
    blocks = list(_blocks(hidden))
    title = ""
    if len(blocks) > 1 and not re.search("[{\n]|::", blocks[0].text):
        title = blocks.pop(0).text.translate(RESTORE)
    shared, headings = name_categories([block.category for block in blocks])
    entries = []
    for block in blocks:
        texts = Texts()
        build = partial(_question, block.text, headings[block.category], texts)
        entries.append(Entry(block.line, build, texts.differences))
    return Contents(title or shared, entries)


def _blocks(text: str) -> Iterator[Block]:
    """Questions are set apart by blank lines, though not by one inside or before the braces."""
    lines: list[str] = []
    start, inside, gap = 0, False, False
    category = latest_category = ""
    for number, written in enumerate(text.split("\n"), start=1):
        line = written.strip()
        if line.startswith("//"):
            continue
        if line.upper().startswith("$CATEGORY:"):
            latest_category = line.partition(":")[2].translate(RESTORE)
            continue
        if not line:
            gap = True
            continue
        goes_on = line[0] in "=~#}" if inside else line[0] == "{" and "}" not in "".join(lines[-1:])
        if lines and not goes_on and (gap or (line.startswith("::") and not inside)):
            yield Block(start, "\n".join(lines), category)
            lines, inside = [], False
        if not lines:
            start, category = number, latest_category
        lines.append(line)
        inside = line.rfind("{") > line.rfind("}") or (inside and "}" not in line)
        gap = False
    if lines:
        yield Block(start, "\n".join(lines), category)


def _question(block: str, section: str, texts: Texts) -> Question:
    block = re.sub(r"\A::.*?::", "", block, flags=re.S)
    if "{" not in block and "}" not in block:
        raise QuestionError("It has no answers in braces, so it is only a description.")
    parts = re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", block)
    if not parts:
        raise QuestionError("It needs exactly one pair of braces. Write any other as \\{ or \\}.")
    before, body, after = parts.groups()
    if found := FORMAT.match(before):
        texts.form = found[1].lower()
    prompt = texts.convert(f"{before}_____{after}" if after.strip() else before)
    body, general = body.rsplit("####", 1) if "####" in body else (body, "")
    question = _by_kind(prompt, body.strip(), texts)
    question = marking.with_explanation(question, texts.convert(general))
    return replace(question, section=section)


def _by_kind(prompt: str, body: str, texts: Texts) -> Question:
    if not body:
        raise questions.unsupported("essay")
    if re.match(r">\s*\d.*\n", body):
        return _ordering(prompt, body, texts)
    if body.startswith("#"):
        return _numerical(prompt, body[1:].strip(), texts)
    word, _, feedback = body.partition("#")
    if (truth := TRUTH.get(word.strip().upper())) is not None:
        if_wrong, _, if_right = feedback.partition("#")
        if_true, if_false = (if_right, if_wrong) if truth else (if_wrong, if_right)
        notes = texts.convert(if_true), texts.convert(if_false)
        return questions.true_or_false(prompt, truth, feedback=notes)
    answers = _answers(body, texts)
    if "~" in body:
        choices = [each._replace(text=texts.convert(each.text, item=True)) for each in answers]
        return marking.multiple_choice(prompt, choices, "=" in body, texts.differences)
    if "->" in body and len(answers) > 1:
        return marking.matching(prompt, [_pair(text, texts) for text in body.split("=")[1:]])
    typed = [each._replace(text=_typed(each.text)) for each in answers]
    return marking.short_answer(prompt, typed, texts.differences)


def _answers(body: str, texts: Texts) -> list[Answer]:
    """The answers' own texts are left as they were written."""
    if body[0] not in "=~":
        if "=" in body or "~" in body:
            raise QuestionError("Each answer must start with = or ~.")
        body = f"={body}"
    answers = []
    for sign, weight, written in ANSWER.findall(body):
        text, _, feedback = written.partition("#")
        credit = marking.read_credit(weight or ("100" if sign == "=" else "0"))
        answers.append(Answer(text.strip(), credit, texts.convert(feedback)))
    _check_unescaped(body, answers)
    return answers


def _check_unescaped(body: str, answers: list[Answer]) -> None:
    """The = in `~x = 1` would make " 1" a right answer. It shows where the rest are set apart."""
    lines = [line for line in body.split("\n") if line.startswith(("=", "~"))]
    within_line = len(lines) > 1 and any("=" in line[1:] and "~" not in line[1:] for line in lines)
    # Two full marks, less rounding: without that = the question would still have a key.
    has_spare_key = sum(answer.credit for answer in answers if answer.credit > 0) >= 197
    # An = that is spaced otherwise than the first answer's mark.
    odd = r"\S=" if body[1:2] == " " else r"\S=|[^\n]=\s(?!\s*->)"
    if within_line or ((has_spare_key or "~" not in body) and re.search(odd, body)):
        raise QuestionError("An answer has = inside it. Write that as \\=.")


def _typed(text: str) -> str:
    start = own.end() if (own := FORMAT.match(text)) else 0
    return text[start:].translate(RESTORE)


def _pair(text: str, texts: Texts) -> tuple[str, str]:
    stem, _, partner = text.partition("->")
    return texts.convert(stem, item=True), texts.convert(f"[plain]{partner}", item=True)


def _numerical(prompt: str, body: str, texts: Texts) -> Question:
    """What follows a ~ is feedback for any other number."""
    body, _, otherwise = body.partition("~")
    if not body.strip():
        raise QuestionError("It has no answer after its #.")
    answers = [each._replace(text=_number_key(each.text)) for each in _answers(body, texts)]
    if feedback := texts.convert(otherwise.partition("#")[2]):
        answers.append(Answer("*", 0, feedback))
    return marking.numerical(prompt, answers, texts.differences)


def _number_key(text: str) -> str:
    if ".." in text:
        return marking.range_key(*text.split("..", 1))
    return marking.number_key(*_typed(text).split(":", 1))


def _ordering(prompt: str, body: str, texts: Texts) -> Question:
    options = ORDERING_OPTIONS.match(body)
    if not options:
        raise QuestionError("Put only the ordering's options after {>, and an item on each line.")
    steps = [texts.convert(line, item=True) for line in body[options.end() :].split("\n")]
    asked = int(options["count"])
    if options["select"] in ("ALL", "EXACT"):
        asked = 0
    elif asked <= 2:  # too few to order, so Moodle takes its default
        asked = 6
    return marking.ordering(prompt, steps, options["grading"] or "", asked, texts.differences)
