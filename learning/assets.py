"""Sending an asset, whole or in part, without holding it in memory."""

import os
import re
import tempfile
import threading
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.db.models import BinaryField, QuerySet
from django.db.models.functions import Length, Substr
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase

from courses.models import Asset, AssetBytes

SMALL = 256 * 1024
SLICE = 2**20
KEEP_COPIES = 24 * 3600  # seconds
ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)

_copying = threading.Lock()


def download(request: HttpRequest, asset: Asset, headers: dict[str, str]) -> HttpResponseBase:
    """Answer with the asset's bytes, or with those that the Range header asks for."""
    headers = headers | {"Accept-Ranges": "bytes"}
    file = _open(asset)
    if isinstance(file, BytesIO) and "Range" not in request.headers:
        return HttpResponse(file.getvalue(), headers=headers)
    size = file.seek(0, os.SEEK_END)
    wanted = _range(request, headers["ETag"], size)
    if wanted is not None and len(wanted) == 0:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    span = wanted or range(size)
    response = FileResponse(_Part(file, span), status=206 if wanted else 200)
    for name, value in headers.items():
        response[name] = value
    response["Content-Length"] = len(span)
    if wanted:
        response["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{size}"
    return response


def _range(request: HttpRequest, etag: str, size: int) -> range | None:
    """Return the positions asked for, or None for all. HTTP lets a server ignore several ranges."""
    asked = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not asked or not any(asked.groups()) or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = asked.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    return range(int(first), min(int(last) + 1, size) if last else size)


class _Part:
    """A file that ends where `span` does."""

    def __init__(self, file: BinaryIO, span: range) -> None:
        file.seek(span.start)
        self.file = file
        self.end = span.stop
        self.close = file.close

    def read(self, size: int) -> bytes:
        return self.file.read(min(size, self.end - self.file.tell()))


def _open(asset: Asset) -> BinaryIO:
    """A large file is copied out of the database once, so that no download holds a connection."""
    path = _folder() / asset.digest
    with suppress(FileNotFoundError):
        return path.open("rb")
    # SQLite loads a whole value to give any part of it, but not to give its length.
    if small := _row(asset).alias(size=Length("data")).filter(size__lte=SMALL).first():
        return BytesIO(small.data)
    with _copying:
        if not path.exists():
            _copy(asset, path)
        return path.open("rb")


def _row(asset: Asset) -> QuerySet[AssetBytes]:
    return AssetBytes.objects.filter(asset=asset, asset__digest=asset.digest)


def _slice(asset: Asset, offset: int) -> bytes:
    part = Substr("data", offset + 1, SLICE, output_field=BinaryField())
    for data in _row(asset).values_list(part, flat=True):
        return bytes(data or b"")
    raise Http404("The file has just been replaced.")


def _copy(asset: Asset, path: Path) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        while data := _slice(asset, draft.tell()):
            draft.write(data)
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole or not at all. Another worker may have been quicker.
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)


def _folder() -> Path:
    return Path(settings.DATA_DIR, "downloads")


def remove_old_copies() -> None:
    """A download under way keeps its copy until it ends, and the next makes another."""
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEEP_COPIES:
                path.unlink()
