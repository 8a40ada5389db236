"""Reads one sheet of a workbook. `formats.tables` runs this file as a process of its own.

calamine holds a sheet as a full rectangle, so a tiny file with one far cell asks for gigabytes.
That ends the process that reads it, which must not be the site's.
"""

import io
import json
import resource
import sys

from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

MAX_MEMORY = 400_000_000
MAX_CHARACTERS = 10_000_000


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, and no ".0".
        return f"{value:.15g}"
    return str(value)


def read_sheet(data: bytes, wanted: str) -> dict[str, object]:
    """The sheet called `wanted`, or else the first that shows and holds anything."""
    workbook = load_workbook(io.BytesIO(data))
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    for name in [wanted] if wanted in names else names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is None:
            continue
        rows, size = [], 0
        for line, values in enumerate(sheet.to_python(), start=sheet.start[0] + 1):
            cells = [as_text(value) for value in values]
            if any(cells):
                rows.append((line, cells))
                size += len(cells) + sum(map(len, cells))
            if size > MAX_CHARACTERS:
                raise MemoryError
        return {"rows": rows, "sheet": name, "sheets": names}
    return {"rows": [], "sheet": wanted, "sheets": names}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        found = read_sheet(sys.stdin.buffer.read(), wanted=json.loads(sys.argv[1]))
    except CalamineError:
        found = None
    sys.stdout.buffer.write(json.dumps(found, ensure_ascii=False).encode())


if __name__ == "__main__":
    main()
