"""A spreadsheet or a CSV file as rows of text."""

import csv
import io
import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from charset_normalizer import from_bytes

from markup.source import Unreadable

MAX_BYTES = 5_000_000
MAX_ROWS = 50_000
MAX_COLUMNS = 2_000
MAX_SECONDS = 10

WORKBOOKS = (".xlsx", ".xls", ".ods")
SEPARATORS = "\t;,|"
# Among all encodings, a few accented names would as often be taken for Czech as for French.
LIKELY_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp932", "gb18030"]


class Row(NamedTuple):
    """A row that holds something. Its cells are stripped, and the last is not empty."""

    line: int
    cells: list[str]
    # Its quotes do not pair up, so this one line was cut at every separator.
    stray_quote: bool = False

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Table:
    rows: list[Row]
    encoding: str = ""  # of a text file; outside Unicode, a guess
    sheet: str = ""  # of a workbook: the one that was read
    sheets: list[str] = field(default_factory=list)


def read_table(name: str, data: bytes, *, encoding: str = "", sheet: str = "") -> Table:
    """Read a workbook, told by its name, or any other file as separated text.

    Raises Unreadable that says why the file cannot be read.
    """
    if len(data) > MAX_BYTES:
        raise Unreadable(1, f"A table can be at most {MAX_BYTES // 10**6} MB. Split it.")
    if PurePath(name).suffix.lower() in WORKBOOKS:
        return _read_workbook(data, sheet)
    encodings = [encoding] if encoding else LIKELY_ENCODINGS
    readings = from_bytes(data, cp_isolation=encodings, threshold=1)
    # The likeliest comes first, but bytes are not valid UTF-8 by chance.
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if decoded is None or "\0" in str(decoded):
        raise Unreadable(1, "This file cannot be read as text. Save it as .xlsx or “CSV UTF-8”.")
    return Table(split_rows(str(decoded)), decoded.encoding)


def split_rows(text: str, separator: str = "") -> list[Row]:
    """Cut text at `separator`, or else at the one that gives most rows the same width."""
    lines = io.StringIO(text.lstrip("\ufeff"), newline=None).readlines()
    start = 0
    if lines and (stated := re.fullmatch(r'"?sep=([^\w"\n])"?\s*', lines[0], re.I)):
        separator, start = stated[1], 1
    separator = separator or max(SEPARATORS, key=lambda mark: _even_rows(lines, mark))

    rows: list[Row] = []
    # An open quote is only known to be stray at its end, and what lay between is read again.
    rereading_left = 2 * len(text) + 100_000
    while rereading_left > 0:
        first, rest = start, (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                _add(rows, start + 1, cells)
                start = first + reader.line_num
            return rows
        except csv.Error:
            if len(lines[start]) > csv.field_size_limit():
                raise Unreadable(start + 1, "This row is too long.") from None
            _add(rows, start + 1, lines[start].split(separator), stray_quote=True)
            start += 1
            rereading_left -= sum(map(len, lines[start : first + reader.line_num]))
    raise Unreadable(start, "The quotes do not pair up, in this row and many more.")


def _even_rows(lines: list[str], separator: str) -> int:
    sample = (line[:10_000] for line in islice(filter(str.strip, lines), 200))
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(sample, delimiter=separator, skipinitialspace=True):
            widths[len(cells)] += 1
    del widths[1]
    # Rows of any width count too, for lists typed by hand.
    return max(widths.values(), default=0) + widths.total()


def _add(rows: list[Row], line: int, cells: list[str], stray_quote: bool = False) -> None:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    if cells:
        rows.append(Row(line, cells, stray_quote))
    if len(cells) > MAX_COLUMNS:
        raise Unreadable(line, f"A table can have at most {MAX_COLUMNS:,} columns.")
    if len(rows) > MAX_ROWS:
        raise Unreadable(line, f"A table can have at most {MAX_ROWS:,} rows. Split it.")


def _read_workbook(data: bytes, sheet: str) -> Table:
    script = Path(__file__).with_name("workbook_process.py")
    command = [sys.executable, "-P", str(script), json.dumps(sheet)]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        advice = "Copy the rows that you need to a new file."
        raise Unreadable(1, f"This spreadsheet is too large to read. {advice}") from None
    found = json.loads(done.stdout)
    if found is None:
        raise Unreadable(1, "This is not a spreadsheet, or it is damaged, locked or far too large.")
    table = Table([], sheet=found["sheet"], sheets=found["sheets"])
    for line, cells in found["rows"]:
        _add(table.rows, line, cells)
    return table
