"""Packs Pyodide and each group of wheels as one bundle, with bytecode in place of source.

This runs inside Pyodide. A bundle is one line of JSON, which lists its files with their sizes,
and then those files one after another. Compiling them in the browser would double the wait.
"""

import io
import json
import marshal
import re
import warnings
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

WORK = Path("/work")
UNUSED = re.compile(
    r"/$|\.(pyi|pxd|pyx|h|c|a|typed)$|-linux-gnu\.so$|_tests\.cpython|\.dist-info/(RECORD|sboms/)"
    r"|^numpy/(.*/)?(tests|f2py)/|^pydantic/v1/|^pydoc_data/"
)
# What a learner may ask `help()` about. Leaving out the other docstrings saves 0.9 MB.
WITH_DOCSTRINGS = ("mcp", "numpy", "_pytest")
# These read their own source, to learn what to import lazily.
AS_SOURCE = ("anyio/__init__.py", "anyio/abc/__init__.py")


def compiled(archive: Path | io.BytesIO) -> Iterator[tuple[str, bytes]]:
    with ZipFile(archive) as files:
        for name in files.namelist():
            if UNUSED.search(name):
                continue
            data = files.read(name)
            if name.endswith(".py") and name not in AS_SOURCE:
                optimize = 0 if name.startswith(WITH_DOCSTRINGS) else 2
                code = compile(data, name, "exec", dont_inherit=True, optimize=optimize)
                # The header's flags, time and size are for comparing with a source file.
                yield f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            else:
                yield name, data


def standard_library(archive: bytes) -> bytes:
    """Each file is compressed apart, so that starting inflates only those that it imports."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as files:
        for name, data in compiled(io.BytesIO(archive)):
            files.writestr(ZipInfo(name), data, ZIP_DEFLATED, compresslevel=9)
    return packed.getvalue()


def write_bundle(name: str, files: dict[str, bytes]) -> None:
    listing = json.dumps([[path, len(data)] for path, data in files.items()])
    (WORK / f"{name}.bundle").write_bytes(b"".join([listing.encode(), b"\n", *files.values()]))
    tops = {path.partition("/")[0].removesuffix(".pyc") for path in files}
    (WORK / f"{name}.modules").write_text(" ".join(sorted(filter(str.isidentifier, tops))))


warnings.simplefilter("ignore")
core = {path.name: path.read_bytes() for path in sorted(WORK.glob("pyodide/*"))}
# Apart, since Chromium's private windows cache no file over about 6 MB.
write_bundle("stdlib", {"python_stdlib.zip": standard_library(core.pop("python_stdlib.zip"))})
write_bundle("python", core)
for group in WORK.glob("wheels/*"):
    wheels = sorted(group.iterdir())
    write_bundle(group.name, dict(file for wheel in wheels for file in compiled(wheel)))
