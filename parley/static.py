"""Static files: hashed and compressed once `parley serve` has collected them."""

from whitenoise.storage import CompressedManifestStaticFilesStorage


class Storage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    def stored_name(self, name: str) -> str:
        """Return the hashed name or, before anything is collected, the file's own."""
        return str(super().stored_name(name)) if self.hashed_files else name
