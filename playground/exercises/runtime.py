"""Python for the browser: the bundles that installing Parley fetched, and the runner's source."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / "runtime_files"
MANIFEST = FOLDER / "manifest.json"


def manifest() -> dict[str, Any]:
    """Return each bundle's name, size and modules, and the text of each file of the runner."""
    modules = sorted(files("runner").iterdir(), key=lambda file: file.name)
    return {
        "bundles": json.loads(MANIFEST.read_text(encoding="utf-8"))["bundles"],
        "sources": {
            f"runner/{file.name}": file.read_text(encoding="utf-8")
            for file in modules
            if file.name.endswith(".py")
        },
    }
