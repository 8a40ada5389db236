"""Cutting a question's list into items. An item may run over several lines and hold code."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from markup.limits import MAX_CHOICES
from markup.quiz import QuestionError
from markup.quiz.finding import mark_code


@dataclass
class Item:
    line: int
    mark: str  # what stands in its box
    lines: list[str]
    feedback: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([self.lines[0].strip(), dedent("\n".join(self.lines[1:]))]).strip()


class Lines:
    """The lines of a question. Those inside a code fence have no meaning to it."""

    def __init__(self, text: str) -> None:
        first, _, rest = text.partition("\n")
        self.all = [first.strip(), *dedent(rest.rstrip()).split("\n")]
        self.in_code = [in_code for _, in_code in mark_code(self.all)]

    def matching(self, pattern: re.Pattern[str], end: int | None = None) -> list[int]:
        lines = enumerate(self.all[:end])
        return [n for n, line in lines if not self.in_code[n] and pattern.fullmatch(line)]

    def first_text(self, start: int) -> int:
        return next((n for n in range(start, len(self.all)) if self.all[n].strip()), start)

    def text(self, start: int, end: int | None = None) -> str:
        return "\n".join(self.all[self.first_text(start) : end]).rstrip()


def read_items(lines: Lines, starts: list[int], pattern: re.Pattern[str]) -> tuple[list[Item], int]:
    """Return the items that begin at `starts`, and the line after the last of them."""
    if len(starts) > MAX_CHOICES:
        raise QuestionError(f"A question can have at most {MAX_CHOICES} choices.")
    items: list[Item] = []
    end = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        match = pattern.fullmatch(lines.all[start])
        assert match
        item = Item(start, match["mark"], [match["text"] or ""])
        # What follows the last item is the explanation, unless it is set as the others are.
        seconds = [other.lines[1] for other in items if len(other.lines) > 1]
        loose = following is not None or bool(seconds)
        lazy = following is not None or any(line[:1].strip() for line in seconds)
        end = _end_of_text(lines, start, following, loose=loose, lazy=lazy)
        item.lines += lines.all[start + 1 : end]
        while end < len(lines.all) and lines.all[end].lstrip().startswith(">"):
            item.feedback.append(lines.all[end].lstrip()[1:].removeprefix(" "))
            end += 1
        if following and (stray := lines.first_text(end)) < following:
            advice = "Indent the rest of a choice. Its feedback goes directly under it, after a >."
            raise QuestionError(f"This line belongs to no choice. {advice}", stray)
        items.append(item)
    return items, end


def _end_of_text(
    lines: Lines, start: int, following: int | None, *, loose: bool, lazy: bool
) -> int:
    """`loose` takes an indented paragraph after an empty line, and `lazy` an unindented line."""
    end = start + 1
    for number in range(start + 1, following or len(lines.all)):
        line, directly_under = lines.all[number], number == end
        if not line.strip():
            continue
        if line.lstrip().startswith(">") and not lines.in_code[number]:
            break
        indented = line[0] in " \t" and (directly_under or loose or end > start + 1)
        wrapped = directly_under and lazy
        if not (indented or wrapped or (lines.in_code[number] and end > start + 1)):
            break
        end = number + 1
    return end
