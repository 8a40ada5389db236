"""A Jupyter notebook as a page, with the results that are saved in it."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from formats.folders.findings import FileError
from formats.tools.page import IS_SOLUTION, NOT_RUN, REMOVED, Page
from formats.tools.text import Place, Text
from markup.source import normalise

PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}


def holds_solutions(data: bytes) -> bool:
    """Whether a notebook or script is the source of an assignment, not its release to learners."""
    if re.search(rb"[#=/%*;!-] *BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)\b", data):
        return True
    settings = re.findall(rb'"nbgrader": *\{[^{}]*+\}', data)
    return any(_is_solution(each.decode(errors="ignore")) for each in settings)


def _is_solution(settings: str) -> bool:
    """In a release the cell has a checksum, and holds only what learners start from."""
    return bool(IS_SOLUTION.search(settings)) and "checksum" not in settings


def read_notebook(page: Page, source: str) -> Text:
    """All of a cell counts as written on the line where the cell begins."""
    file = Text.of_file(page.path, source)
    lines = [file.row(found.start()) + 1 for found in re.finditer('"cell_type":', source)]
    try:
        notebook = json.loads(source)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        # In an assignment, the saved results are those of its solutions.
        is_assignment = holds_solutions(source.encode())
        cells = []
        for cell, line in zip(notebook["cells"], lines, strict=False):
            page.at = Place(page.path, line)
            if is_assignment:
                cell["outputs"], cell["execution_count"] = [], None
            cells.append(page.join(*_cell(page, cell, str(language)), ""))
        return page.join(*cells)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FileError(page.path, 0, "This is not a Jupyter notebook of version 4.") from None


def _cell(page: Page, cell: dict[str, Any], language: str) -> Iterator[Text | str]:
    source = normalise("".join(cell["source"])).strip("\n")
    if _is_solution(json.dumps(cell.get("metadata", {}).get("nbgrader"))):
        source = page.without_solution_cell(page.join(source)).string
    source = page.without_solutions(page.join(source)).string
    tags = {tag.replace("_", "-") for tag in cell.get("metadata", {}).get("tags", [])}
    switches = dict(re.findall(r"(?m)^#\| *(echo|include|output): *(\w+)", source))
    if "remove-cell" in tags or switches.get("include") == "false":
        page.warn(REMOVED)
    elif cell["cell_type"] != "code":
        for name, data in cell.get("attachments", {}).items():
            source = source.replace(f"attachment:{name}", _picture(page, data))
        text = page.join(source)
        yield page.callout("details", "Details", text) if "hide-cell" in tags else text
    elif source:
        parts = []
        if "remove-input" not in tags and switches.get("echo") != "false":
            code = page.code(language, page.join(re.sub(r"(?m)^#\|.*\n", "", source)))
            parts.append(page.callout("details", "Code", code) if "hide-input" in tags else code)
        if "remove-output" not in tags and switches.get("output") != "false":
            shown = page.apart(*(_output(page, output) for output in cell["outputs"]))
            if "hide-output" in tags:
                shown = page.callout("details", "Output", shown)
            parts.append(shown)
        if not cell["outputs"] and cell.get("execution_count") is None:
            page.warn(NOT_RUN)
        whole = page.apart(*parts)
        yield page.callout("details", "Code", whole) if "hide-cell" in tags else whole


def _output(page: Page, output: dict[str, Any]) -> Text | str:
    data = output.get("data", {})
    if picture := _picture(page, data):
        return page.image(picture, "The code's output", {})
    if "text/markdown" in data:
        return normalise("".join(data["text/markdown"]))
    error = f"{output['ename']}: {output['evalue']}" if "ename" in output else ""
    text = normalise("".join(output.get("text") or data.get("text/plain") or error)).strip("\n")
    if data.keys() - {"text/plain"}:
        page.warn("This output is shown as plain text.")
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # a terminal's colours
    return page.code("text", page.join(text), title="Output") if text else ""


def _picture(page: Page, data: dict[str, Any]) -> str:
    """Store the picture beside the page, and return its address."""
    if not (kind := next((kind for kind in PICTURES if kind in data), None)):
        return ""
    page.numbers["output"] += 1
    path = f"{page.path.removesuffix('.ipynb')}-{page.numbers['output']}.{PICTURES[kind]}"
    page.project.pictures[path] = b64decode("".join(data[kind]))
    return page.path_to(path)
