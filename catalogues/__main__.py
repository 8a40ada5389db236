"""`make catalogues`: add new text to each catalogue, drop what is gone, and list what to do."""

import os
import sys

import django
from babel.messages import Catalog
from babel.messages.pofile import write_po
from django.conf import settings
from django.utils.translation import to_locale

from catalogues.checking import faults_of
from catalogues.files import ROOT, compile_all, path_of, read_catalogue
from catalogues.marked import marked_text


def update(locale: str, marked: Catalog) -> Catalog:
    path = path_of(locale)
    catalogue = read_catalogue(path) if path.exists() else Catalog(locale, fuzzy=False)
    catalogue.update(marked, no_fuzzy_matching=True, update_creation_date=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
    return catalogue


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    django.setup()
    marked, faults = marked_text(), []
    for code, _ in settings.LANGUAGES:
        if code != settings.LANGUAGE_CODE:
            locale = to_locale(code)
            place = path_of(locale).relative_to(ROOT)
            faults += [f"{place}: {fault}" for fault in faults_of(update(locale, marked), marked)]
    compile_all()
    sys.exit("\n".join(faults) or None)


main()
