"""Static files: hashed, minified and compressed once `parley serve` has collected them."""

import hashlib
from functools import cache

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.files.base import ContentFile, File
from django.core.management import call_command
from rcssmin import cssmin
from whitenoise.storage import CompressedManifestStaticFilesStorage

# htmx's extensions import a module that is not a file, and Parley uses none of them.
UNUSED = ["django_htmx/ext/*"]


class Storage(CompressedManifestStaticFilesStorage):
    support_js_module_import_aggregation = True

    def _save(self, name: str, content: File) -> str:
        """A stylesheet's comments and spaces would weigh on every first visit."""
        if name.endswith(".css"):
            content = ContentFile(cssmin(b"".join(content.chunks()), keep_bang_comments=True))
        return str(super()._save(name, content))

    def stored_name(self, name: str) -> str:
        """Return the hashed name or, before anything is collected, the file's own."""
        return str(super().stored_name(name)) if self.hashed_files else name

    @cache  # noqa: B019 (there is one storage, and pages ask it for the same few names)
    def url(self, name: str, force: bool = False) -> str:
        return str(super().url(name, force))


def collect_static() -> None:
    """Collect static files, unless none has changed since the last time."""
    digest = hashlib.sha256()
    for finder in get_finders():
        for name, source in sorted(finder.list([]), key=lambda found: found[0]):
            digest.update(f"{name} {source.size(name)} {source.get_modified_time(name)}".encode())
    stamp = settings.DATA_DIR / "static.stamp"
    manifest = settings.STATIC_ROOT / Storage.manifest_name
    if not (manifest.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest()):
        call_command(
            "collectstatic", interactive=False, clear=True, ignore_patterns=UNUSED, verbosity=0
        )
        stamp.write_text(digest.hexdigest())
