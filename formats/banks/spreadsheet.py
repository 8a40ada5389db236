"""CSV as spreadsheets save it: a header, then a question to a row."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase as LETTERS

from formats.banks import bank
from formats.banks.text import from_html, from_plain
from markup.document import Choice, Question
from markup.limits import Refusal
from markup.quiz import QuestionError

COLUMNS = {
    "question": r"(?:html of the )?(?:question|prompt)(?: text)?",
    "answer": r"(?:correct |right )?answers?|correct(?: option| choice)?|(?:answer )?key",
    "explanation": r"(?:html of the )?(?:explanation(?: to the answer)?|(?:general )?feedback)",
    "choices": r"(?:options|choices)(?: separated by)?",
    "type": r"(?:question )?type",
    "choice": r"(?:option|choice|answer)? ?([a-z]|\d\d?)",
    "feedback": r"feedback ?([a-z]|\d\d?)",
}
OTHER_KINDS = re.compile("essay|match|order|numeric|cloze|description", re.I)
Row = tuple[int, list[str]]


@dataclass
class Header:
    """Columns by name, such as "answer" or "choice B"."""

    width: int
    columns: dict[str, int] = field(default_factory=dict)
    html: set[str] = field(default_factory=set)
    unknown: bool = False


def recognise(text: str) -> bool:
    try:
        _find_table(text, strict=False)
    except Refusal:
        return False
    return True


def read(text: str) -> bank.Contents:
    title, header, rows = _find_table(text, strict=True)
    records = {
        line: {name: cells[n] for name, n in header.columns.items() if n < len(cells)}
        for line, cells in rows
    }
    # With a 0 among the keys, a 1 may well mean the second choice.
    zeros = [_options(row) for row in records.values() if row.get("answer") == "0"]
    numbers = all(not options or "0" in options.values() for options in zeros)
    for line, cells in rows:
        if len(cells) > header.width:
            records[line]["extra"] = cells[-1]
    return bank.Contents(
        title, [(n, partial(_question, row, header, numbers)) for n, row in records.items()]
    )


def _find_table(text: str, strict: bool) -> tuple[str, Header, list[Row]]:
    """The separator is the one under which a header shows."""
    for separator in ",;\t|":
        rows = _rows(text[:20_000], separator, strict=False)
        for index, (line, cells) in enumerate(rows[:10]):
            if header := _header(cells, line):
                above = [cell for _, row in rows[:index] for cell in row if cell]
                title = next((cell for cell in above if not cell.startswith("sep=")), "")
                body = _rows(text, separator, strict)[index + 1 :]
                return title, header, [row for row in body if row[1] != cells]
    for separator in ",;\t|":
        rows = _rows(text, separator, strict=False)
        title = rows.pop(0)[1][0] if rows and len(rows[0][1]) == 1 else ""
        width = len(rows[0][1]) if rows else 0
        keys = set(LETTERS[: width - 2]) if 4 <= width <= 28 else set()
        if rows and all(len(cells) == width and cells[-1].upper() in keys for _, cells in rows):
            choices = {f"choice {LETTERS[n]}": n + 1 for n in range(width - 2)}
            return title, Header(width, {"question": 0, **choices, "answer": width - 1}), rows
    raise Refusal(1, "No header was found. Start with: question,a,b,c,d,answer,explanation")


def _rows(text: str, separator: str, strict: bool) -> list[Row]:
    """Rows that hold anything, without empty cells at their end."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = [], 1
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise Refusal(line, f"Check the quotes in this row: {error}.") from None
    return rows


def _header(cells: list[str], line: int) -> Header | None:
    header, twice = Header(len(cells)), ""
    for index, cell in enumerate(cells[:200]):
        words = " ".join(re.findall(r"[^\W_]+", cell.lower()))
        for kind, pattern in COLUMNS.items():
            if match := re.fullmatch(pattern, words):
                name = " ".join([kind, *map(str.upper, match.groups())])
                twice = cell if name in header.columns else twice
                header.columns[name] = index
                header.html |= {name} if words.startswith("html") else set()
                break
        else:
            header.unknown |= bool(words)
    if not {"question", "answer"} <= header.columns.keys():
        return None
    if twice:
        raise Refusal(line, f"The column “{twice}” repeats an earlier one. Remove one.")
    return header


def _options(row: dict[str, str]) -> dict[str, str]:
    """Each choice under the label of its column. Letters typed into the cells are dropped."""
    options = {name[7:]: text for name, text in row.items() if name.startswith("choice ")}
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


def _question(row: dict[str, str], header: Header, numbers: bool) -> Question:
    def text(name: str) -> str:
        convert: Callable[[str], str] = from_html if name in header.html else from_plain
        return convert(row.get(name, ""))

    answer, options = row.get("answer", ""), _options(row)
    if OTHER_KINDS.search(row.get("type", "")):
        raise bank.unsupported(row["type"])
    if "extra" in row:
        raise QuestionError("It has more cells than the header. Quote text that holds a separator.")
    if not answer:
        raise QuestionError("Its answer is empty.")
    if options:
        key = _key(answer, options, numbers)
        choices = [
            Choice(from_plain(option, inline=True), label in key, text(f"feedback {label}"))
            for label, option in options.items()
        ]
        return bank.choice_question(text("question"), choices, text("explanation"))
    if answer.lower() in ("true", "false"):
        return bank.true_or_false(text("question"), answer.lower() == "true", text("explanation"))
    in_doubt = re.fullmatch("[A-Ha-h]", answer) or (
        header.unknown and "choice A" not in header.columns
    )
    if in_doubt and not bank.GAP.search(row.get("question", "")):
        raise QuestionError("It has no choices in columns a, b, c, and no ___ to mark a blank.")
    return bank.blank_question(text("question"), [answer], text("explanation"))


def _key(answer: str, options: dict[str, str], numbers: bool) -> set[str]:
    """The answer names columns or repeats a choice. If it could be either, both must agree."""
    by_text = {label for label, text in options.items() if text == answer} or {
        label for label, text in options.items() if text.casefold() == answer.casefold()
    }
    labels = {label: label for label in options if numbers or not label.isdigit()}
    labels |= {LETTERS[int(n) - 1]: n for n in options if n.isdigit() and 0 < int(n) < 27}
    names = re.split(r"[\s,;|]+", answer.upper().strip("(). "))
    by_label = {labels[name] for name in names} if set(names) <= labels.keys() else set()
    if by_text and by_label and by_text != by_label:
        raise QuestionError(
            f"Its answer “{answer}” is the label of one choice and the text of another. "
            "Write the right choice's letter in brackets, as (B)."
        )
    if not by_text and not by_label:
        raise QuestionError(
            f"Its answer “{answer[:40]}” is neither a choice's letter nor its text."
        )
    return by_label or by_text
