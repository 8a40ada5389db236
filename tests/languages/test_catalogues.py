import pytest
from babel.messages import Catalog
from django.conf import settings
from django.utils.translation import to_locale

from catalogues.checking import faults_of
from catalogues.files import path_of, read_catalogue
from catalogues.marked import marked_text

LOCALES = [to_locale(code) for code, _ in settings.LANGUAGES if code != "en"]
LEFT = ("%(count)s try left", "%(count)s tries left")


@pytest.fixture(scope="module")
def marked():
    return marked_text()


@pytest.mark.parametrize("locale", LOCALES)
def test_every_marked_text_is_translated(marked, locale):
    assert len(marked) > 400
    faults = list(faults_of(read_catalogue(path_of(locale)), marked))
    assert not faults, "Run `make catalogues`, and mend what it lists."


@pytest.mark.parametrize(
    ("english", "translation", "fault"),
    [
        ("Send", None, "Not translated"),
        ("Send", "", "Not translated"),
        (LEFT, ("a", "b"), "Not translated"),
        ("Hello %(name)s", "Hello %(nom)s", "placeholders"),
        ("Hello %(name)s", "Hello", "placeholders"),
        ("%(mark)s%%", "%(mark)s %", "placeholders"),
        (LEFT, ("none", "one", "two", "few", "%(count)s", "%(count)s"), "placeholders"),
        ('<a href="/">Home</a>', '<a href="/x">Home</a>', "tags"),
        ("Press Run", 'Press "Run"', "quotes"),
    ],
)
def test_a_faulty_translation_is_found(english, translation, fault):
    marked, catalogue = Catalog(), Catalog("ar")
    marked.add(english)
    if translation is not None:
        catalogue.add(english, translation)

    [found] = faults_of(catalogue, marked)

    assert fault in found
