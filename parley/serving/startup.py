"""What `serve` and `runserver` do before the first request."""

from django.conf import settings

from accounts.setup import setup_path
from authoring.importing import import_bundled
from authoring.publishing import refresh_renderings
from parley.database import exclusively, migrate


def prepare_site() -> None:
    migrate()
    with exclusively():
        refresh_renderings()
        import_bundled(settings.CONTENT_DIR)


def welcome(origin: str) -> str:
    """Return the site's address and, while it has no administrator, the link that makes one."""
    origin = settings.PARLEY_URL or origin
    lines = [f"Parley is running at {origin}/"]
    if path := setup_path():
        lines.append(f"Make the first administrator with this one-time link: {origin}{path}")
    return "\n".join(lines)
