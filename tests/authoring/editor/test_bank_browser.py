from playwright.sync_api import expect

from tests.authoring.editor.tab import field
from tests.authoring.editor.test_browser import choose_file
from tests.formats.test_spreadsheet_banks import FILES, WRITTEN

MATRIX = r"$$\begin{pmatrix} 1 \\ 2 \\ 3 \\ 4 \end{pmatrix}$$"
# Whatever fonts this machine has, the last resort is the one that the site sends.
HEIGHTS = """async (formula) => {
  formula.style.fontFamily = '"Parley Math", serif';
  await document.fonts.load('1em "Parley Math"');
  return ["mo", "mtable"].map((name) => formula.querySelector(name).getBoundingClientRect().height);
}"""


def test_the_editor_takes_spreadsheets_and_shows_a_guess(editor):
    choose_file(editor, "Question bank…", "plain.csv", FILES["plain.csv"])
    expect(editor.get_by_text("this line reads “Où est le café?”")).to_be_visible()

    choose_file(editor, "Question bank…", "bank.xlsx", FILES["bank.xlsx"])
    expect(editor.get_by_role("group", name="Où est le café?")).to_have_count(2)
    assert field(editor).input_value().count(WRITTEN.strip()) == 2


def test_brackets_stretch_in_the_font_that_the_site_sends(editor):
    field(editor).fill(MATRIX)

    bracket, matrix = editor.locator(".prose math").evaluate(HEIGHTS)

    assert bracket > 0.9 * matrix
