import gzip
import io
import re
import secrets

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.cache import patch_vary_headers

COMPRESSIBLE = re.compile("text/|json|xml")


class CompressionMiddleware(GZipMiddleware):
    """Django's, but quicker on pages: its gzip level takes a tenth of a lesson page's time."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        kind = response.get("Content-Type", "")
        # A file goes as it is, so that ranges work and no thread waits on the client.
        if isinstance(response, FileResponse) or not COMPRESSIBLE.search(kind):
            return response
        is_page = kind.startswith("text/html")
        wanted = "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", "")
        if not (is_page and wanted and isinstance(response, HttpResponse) and response.content):
            return super().process_response(request, response)
        # As in Django, a file name of random length keeps the size from betraying a secret.
        padding, packed = "a" * secrets.randbelow(self.max_random_bytes), io.BytesIO()
        with gzip.GzipFile(padding, "wb", compresslevel=2, fileobj=packed, mtime=0) as file:
            file.write(response.content)
        response.content = packed.getvalue()
        response["Content-Length"] = packed.tell()
        response["Content-Encoding"] = "gzip"
        patch_vary_headers(response, ["Accept-Encoding"])
        return response
