"""The roster travels with its preview, so nothing is stored until the instructor confirms."""

from base64 import b64decode, b64encode
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.template.defaultfilters import truncatechars

from formats.tables import Table, read_table
from markup.source import Unreadable
from teaching.forms import NoColons
from teaching.rosters.columns import Columns, Layout, find_layout, suggest_columns
from teaching.rosters.people import MAX_PEOPLE

MAX_BYTES = 1_000_000
# Room for titles and for the rows that a gradebook adds.
MAX_ROWS = MAX_PEOPLE + 100

ENCODINGS = {
    "cp1252": "Western European",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class RosterForm(NoColons, forms.Form):
    """Takes a pasted list, a file, or the copy of a file that the preview sends back."""

    text = forms.CharField(
        label="Learners",
        help_text="One on each line: an email address, with or without a name.",
        required=False,
        strip=False,
        max_length=MAX_BYTES,
        widget=forms.Textarea({"rows": 4, "placeholder": "Ada Example, ada@example.org"}),
    )
    file = forms.FileField(
        label="Or a spreadsheet or CSV file",
        required=False,
        widget=forms.FileInput({"accept": ".xlsx,.xls,.ods,.csv,.tsv,.txt"}),
    )
    name: str
    content: bytes
    table: Table
    layout: Layout

    def clean(self) -> None:
        if self.errors:
            return
        self.name, self.content = self._source()
        what = self.name or "The list"
        if len(self.content) > MAX_BYTES:
            raise ValidationError(f"{what} is larger than 1 MB, the limit for a roster.")
        encoding, sheet = self.data.get("encoding", ""), self.data.get("sheet", "")[:100]
        encoding = encoding if encoding in ENCODINGS else ""
        try:
            self.table = read_table(self.name, self.content, encoding=encoding, sheet=sheet)
        except Unreadable as error:
            place = f"{what}, line {error.line}" if error.line > 1 else what
            raise ValidationError(f"{place}: {error.message}") from None
        self.layout = find_layout(self.table.rows)
        addresses = sum("@" in "".join(row.cells) for row in self.layout.body)
        if addresses > MAX_PEOPLE or len(self.layout.body) > MAX_ROWS:
            raise ValidationError(f"A roster holds at most {MAX_PEOPLE:,} people. Split it up.")
        # Another sheet may have them, and the preview offers those.
        if not addresses and len(self.table.sheets) < 2:
            raise ValidationError(f"{what} has no email address. Each learner needs one.")

    def _source(self) -> tuple[str, bytes]:
        text, upload = self.cleaned_data["text"], self.cleaned_data["file"]
        if text.strip() and upload:
            raise ValidationError("Paste a list or choose a file, not both.")
        if upload:
            return upload.name, upload.read(MAX_BYTES + 1)
        if "copy" not in self.data:
            return "", text.encode()
        try:
            return self.data.get("name", ""), b64decode(self.data["copy"])
        except ValueError:
            raise ValidationError("The list did not arrive whole. Send it again.") from None

    @property
    def copy(self) -> str:
        return b64encode(self.content).decode()


class ColumnsForm(NoColons, forms.Form):
    """Always bound: to the instructor's choices, or else to the suggestions."""

    LABELS = {
        "email_column": "Email address",
        "name_column": "Name, or first name",
        "last_name_column": "Last name",
        "student_id_column": "Student id",
    }

    def __init__(self, table: Table, layout: Layout, posted: Any) -> None:
        reading = {"sheet": table.sheet, "encoding": table.encoding}
        # Choices that were made for other columns, as in another sheet, mean nothing in these.
        reading["columns_of"] = f"{table.sheet}/{layout.width}/{layout.address_columns}"
        if posted.get("columns_of") == reading["columns_of"]:
            chosen = {name: posted.get(name) for name in self.LABELS}
        else:
            chosen = dict(zip(self.LABELS, suggest_columns(layout), strict=True))
        super().__init__(chosen | reading)

        choices = [("", "None"), *((n, _describe(layout, n)) for n in range(layout.width))]
        for name, label in self.LABELS.items():
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=choices, coerce=int, empty_value=None, required=False
            )
        if len(table.sheets) > 1:
            self.fields["sheet"] = forms.ChoiceField(choices=[(n, n) for n in table.sheets])
        if table.encoding in ENCODINGS:
            label = "Alphabet, if names look wrong"
            self.fields["encoding"] = forms.ChoiceField(label=label, choices=ENCODINGS)
        self.fields["columns_of"] = forms.CharField(widget=forms.HiddenInput)

    def columns(self) -> Columns:
        self.full_clean()
        return Columns(*(self.cleaned_data.get(name) for name in self.LABELS))


def _describe(layout: Layout, column: int) -> str:
    heading = layout.heading(column) or f"Column {column + 1}"
    example = next(iter(layout.sample(column)), "empty")
    return f"{truncatechars(heading[:99], 30)} ({truncatechars(example[:99], 30)})"
