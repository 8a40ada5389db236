import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from formats.tables import MAX_BYTES, MAX_ROWS, Row, read_table, split_rows
from markup.source import Unreadable
from tests.formats.workbooks import ods, saved, xlsx

ROWS = [["name", "id"], ["Müller, José", "00417"]]
COMMAS = 'name,id\r\n"Müller, José",00417\r\n'
FILES = {
    "utf-8.csv": COMMAS.encode(),
    "bom.csv": COMMAS.encode("utf-8-sig"),
    "excel.csv": COMMAS.encode("cp1252"),
    "unicode.txt": "name\tid\r\nMüller, José\t00417\r\n".encode("utf-16"),
    "semicolons.csv": ";;\nname;id;\r\rMüller, José ; 00417;".encode(),
    "stated.csv": "sep=:\nname:id\nMüller, José:00417".encode(),
    "book.XLSX": xlsx(ROWS),
    "book.ods": ods(ROWS),
}


def cells_of(name, data, **options):
    return [row.cells for row in read_table(name, data, **options).rows]


@pytest.mark.parametrize("name", FILES)
def test_a_table_reads_the_same_however_it_was_saved(name):
    assert cells_of(name, FILES[name]) == ROWS


@pytest.mark.parametrize("name", ["Иван", "محمد", "José Müller Émilie Côté", "王"])
def test_utf_8_is_never_taken_for_another_encoding(name):
    assert cells_of("a.csv", f"{name},a@example.org".encode()) == [[name, "a@example.org"]]


def test_an_encoding_can_be_named():
    assert cells_of("a.csv", "Łukasz Żółć".encode("cp1250"), encoding="cp1250") == [["Łukasz Żółć"]]


def test_values_become_text_and_rows_keep_their_numbers():
    data = xlsx([[], [], [20260417001, 0.1 + 0.2, True, None, date(2027, 3, 1)]])
    assert read_table("a.xlsx", data).rows == [
        Row(3, ["20260417001", "0.3", "TRUE", "", "2027-03-01"])
    ]


def test_the_first_sheet_with_anything_is_read_unless_another_is_named():
    data = xlsx([], Spring=[["a"]], Autumn=[["b"]])
    table = read_table("a.xlsx", data)
    assert (table.sheet, table.sheets) == ("Spring", ["First", "Spring", "Autumn"])
    assert cells_of("a.xlsx", data, sheet="Autumn") == [["b"]]


def test_a_stray_quote_costs_only_its_own_line():
    assert split_rows('a,b\n"c,d\ne,f\n"g" h,i\n"j\nk",l\nm,n') == [
        Row(1, ["a", "b"]),
        Row(2, ['"c', "d"], stray_quote=True),
        Row(3, ["e", "f"]),
        Row(4, ['"g" h', "i"], stray_quote=True),
        Row(5, ["j\nk", "l"]),
        Row(7, ["m", "n"]),
    ]


def far_corner():
    workbook = Workbook()
    workbook.active["A1"] = workbook.active["CA1048576"] = "x"
    return saved(workbook)


REFUSED = {
    "large.csv": (b"a" * (MAX_BYTES + 1), "at most 5 MB"),
    "long.csv": (b"a\n" * (MAX_ROWS + 1), "at most 50,000 rows"),
    "wide.csv": (b"a," * 3000, "at most 2,000 columns"),
    "cell.csv": (b"a" * 200_000, "too long"),
    "quotes.csv": (b'a","b\n' * 1000, "quotes do not pair up"),
    "renamed.csv": (xlsx(ROWS), "cannot be read as text"),
    "renamed.xlsx": (COMMAS.encode(), "not a spreadsheet"),
    "corner.xlsx": (far_corner(), "too large"),
    "repeated.ods": (ods([["x"]], repeat=9000), "too large"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name):
    data, cause = REFUSED[name]
    with pytest.raises(Unreadable, match=cause):
        read_table(name, data)


CELL = st.text('aé,;\t|"\n ').map(lambda text: f"a{text}z")


@given(st.lists(st.lists(CELL, min_size=2, max_size=2)), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_comes_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    assert [row.cells for row in split_rows(file.getvalue(), separator)] == rows
