import gzip
import io
import re
import secrets
from collections.abc import Iterable, Iterator

from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.middleware.gzip import GZipMiddleware
from django.utils.cache import patch_vary_headers

COMPRESSIBLE = re.compile("text/|json|xml")


class CompressionMiddleware(GZipMiddleware):
    """Django's, but quicker on pages and downloads: its gzip level takes a tenth of their time."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        kind = response.get("Content-Type", "")
        # A file goes as it is, so that ranges work and no thread waits on the client.
        if isinstance(response, FileResponse) or not COMPRESSIBLE.search(kind):
            return response
        wanted = "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", "")
        if not (wanted and kind.startswith(("text/html", "text/csv"))):
            return super().process_response(request, response)
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = self._packed(iter(response))
        elif isinstance(response, HttpResponse) and response.content:
            response.content = b"".join(self._packed([response.content]))
            response["Content-Length"] = len(response.content)
        else:
            return response
        response["Content-Encoding"] = "gzip"
        patch_vary_headers(response, ["Accept-Encoding"])
        return response

    def _packed(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        # As in Django, a file name of random length keeps the size from betraying a secret.
        padding, packed = "a" * secrets.randbelow(self.max_random_bytes), io.BytesIO()
        with gzip.GzipFile(padding, "wb", compresslevel=2, fileobj=packed, mtime=0) as file:
            for chunk in chunks:
                file.write(chunk)
                yield packed.getvalue()
                packed.seek(0)
                packed.truncate()
        yield packed.getvalue()
