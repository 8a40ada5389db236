"""Small spreadsheets, made from rows."""

import io
import zipfile
from xml.sax.saxutils import escape

from openpyxl import Workbook

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def xlsx(rows, **more_sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, its_rows in {"First": rows, **more_sheets}.items():
        sheet = workbook.create_sheet(name)
        for row in its_rows:
            sheet.append(row)
    return saved(workbook)


def ods(rows, repeat=1):
    """`repeat` says each row and each cell that many times, as the format allows."""
    cell = (
        f'<table:table-cell office:value-type="string" table:number-columns-repeated="{repeat}">'
        "<text:p>{}</text:p></table:table-cell>"
    )
    row = f'<table:table-row table:number-rows-repeated="{repeat}">{{}}</table:table-row>'
    body = "".join(row.format("".join(cell.format(escape(c)) for c in cells)) for cells in rows)
    names = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "table", "text"))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest xmlns="{ODF}:manifest:1.0"/>')
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="First">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()
