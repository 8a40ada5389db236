"""Banks as spreadsheets save them."""

import pytest

from formats.banks import is_bank, read_bank
from tests.formats.workbooks import ods, xlsx

ROWS = [
    ["Week one"],
    ["Question", "A", "B", "Answer"],
    ["Où est le café?", "Ici", "Là-bas", "B"],
    ["The sky is blue.", "", "", "TRUE"],
]
WRITTEN = (
    "<quiz>\nOù est le café?\n- [ ] Ici\n- [x] Là-bas\n</quiz>\n\n"
    "<quiz>\nThe sky is blue.\n- [x] True\n- [ ] False\n</quiz>\n"
)


def separated(separator, encoding):
    return "".join(separator.join(row) + "\r\n" for row in ROWS).encode(encoding)


FILES = {
    "bank.xlsx": xlsx(ROWS),
    "bank.ods": ods(ROWS),
    "second-sheet.xlsx": xlsx([["Read me"]], Questions=ROWS),
    "plain.csv": separated(";", "cp1252"),
    "unicode.txt": separated("\t", "utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_questions(name):
    bank = read_bank(name, FILES[name])

    assert is_bank(name, FILES[name])
    assert (bank.title, bank.markdown(), bank.skipped) == ("Week one", WRITTEN, [])


def test_a_workbook_of_figures_is_not_a_bank():
    assert not is_bank("rain.xlsx", xlsx([["year", "rain"], [2020, 5]]))


def test_a_guessed_encoding_shows_what_was_read():
    (note,) = read_bank("plain.csv", FILES["plain.csv"]).notes

    assert (note.line, "“Où est le café?”" in note.message) == (3, True)
    assert read_bank("unicode.txt", FILES["unicode.txt"]).notes == []


def test_sheets_that_were_not_read_are_named():
    (note,) = read_bank("a.xlsx", xlsx(ROWS, More=ROWS)).notes

    assert note.message == "Only the sheet “First” was read, and not “More”."


def test_cells_come_in_by_value_and_a_note_says_so():
    bank = read_bank("a.xlsx", xlsx([ROWS[1], ["Half?", 0.5, 2, 0.5], ["So.", None, None, False]]))

    assert [question.key for question in bank.questions] == [{0}, {1}]
    assert "read as “0.5”" in bank.notes[0].message


@pytest.mark.parametrize(
    "words", ["T F", "t f", "Yes No", "y n", "WAHR FALSCH", "VRAI FAUX", "Sí No", "ИСТИНА ЛОЖЬ"]
)
def test_true_and_false_have_many_spellings(words):
    true, false = words.split()
    text = f"question,a,b,answer\nIs it?,,,{true}\nIt is.,,,{false}\nType ___.,,,{true}"
    bank = read_bank("a.csv", text.encode())

    assert [question.key for question in bank.questions[:2]] == [{0}, {1}]
    assert bank.questions[2].prompt == f"Type [[{true}]]."
