"""A language with no Latin letter in it, so that any that is left on a page was missed."""

import re
import string
from pathlib import Path

import allauth
import django
from babel.messages import Catalog
from babel.messages.mofile import read_mo, write_mo
from bs4 import BeautifulSoup

from catalogues.marked import marked_text

CODE = "en-xa"  # a kind of English, so that it has English's date formats
LETTERS = str.maketrans(string.ascii_letters, "абцдефгхийклмнопярстувшжыз" * 2)
NOT_WORDS = re.compile(r"(<[^>]*>|%\(\w+\)[\d.]*\w|%\w|\{\w*\}|&\w+;|https?://\S+)")
LIBRARIES = [
    Path(django.__file__).parent / "conf",
    Path(django.__file__).parent / "contrib" / "auth",
    Path(allauth.__file__).parent,
]

# Names and addresses, which no language translates.
NAMES = re.compile(r"Parley|UTC|\S+@example\.com|https?://\S+|testserver")
NOT_READ = "script, style, code, pre, kbd, textarea, #id_time_zone, body [lang=en]"
SPOKEN = ["alt", "aria-label", "placeholder", "title", "data-failed"]


def disguise(text):
    parts = NOT_WORDS.split(text)
    parts[::2] = [words.translate(LETTERS) for words in parts[::2]]
    return "".join(parts)


def write_catalogue(folder):
    messages = list(marked_text())
    for library in LIBRARIES:
        with (library / "locale/de/LC_MESSAGES/django.mo").open("rb") as file:
            messages += read_mo(file)
    catalogue = Catalog("en", fuzzy=False)
    for message in filter(lambda message: message.id, messages):
        text = tuple(map(disguise, message.id)) if message.pluralizable else disguise(message.id)
        context = message.context.decode() if type(message.context) is bytes else message.context
        catalogue.add(message.id, text, context=context)
    path = folder / "en_XA/LC_MESSAGES/django.mo"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        write_mo(file, catalogue)


def english_in(html):
    """Return the text with Latin letters that a person reads or hears, unless marked as English."""
    soup = BeautifulSoup(html, "html.parser")
    for element in soup.select(NOT_READ):
        element.extract()
    texts = list(soup.stripped_strings)
    for element in soup.find_all():
        texts += [element[name] for name in SPOKEN if element.has_attr(name)]
        texts += [value for name, value in element.attrs.items() if _is_sentence(name, value)]
    return {text for text in texts if re.search("[A-Za-z]{2}", NAMES.sub("", text))}


def _is_sentence(attribute, value):
    """Scripts find their words in data attributes."""
    return attribute.startswith("data-") and re.fullmatch(r"[A-Z][a-z].*", value)
