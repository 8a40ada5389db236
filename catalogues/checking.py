"""What can be wrong with a translation, short of its meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from gettext import c2py

from babel.messages import Catalog, Message

PLACEHOLDER = re.compile(r"%\(\w+\)\w|%%|%")
# Translations are not escaped, and some stand in attributes.
MARKUP = re.compile(r'<[^<>]*>|[<>"]')


def faults_of(catalogue: Catalog, marked: Catalog) -> Iterator[str]:
    plural = c2py(catalogue.plural_expr)
    numbers_by_form = Counter(plural(number) for number in range(200))
    for wanted in filter(lambda message: message.id, marked):
        message = catalogue.get(wanted.id, wanted.context)
        english, forms = _forms(wanted.id), _forms(message.string if message else "")
        expected = catalogue.num_plurals if wanted.pluralizable else 1
        if not _is_current(message, wanted) or len(forms) != expected or not all(forms):
            yield f"Not translated: {english[0]}"
            continue
        for index, form in enumerate(forms):
            # A form for one number alone may say it in a word, as Arabic says "two".
            spelled_out = wanted.pluralizable and numbers_by_form[index] == 1
            if not _has_same_placeholders(form, english[-1], spelled_out):
                yield f"Other placeholders than the English has: {form}"
            if Counter(MARKUP.findall(form)) != Counter(MARKUP.findall(english[-1])):
                yield f"Other tags or straight quotes than the English has: {form}"


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [text] if isinstance(text, str) else list(text or [])


def _is_current(message: Message | None, wanted: Message) -> bool:
    return message is not None and not message.fuzzy and _forms(message.id) == _forms(wanted.id)


def _has_same_placeholders(form: str, english: str, spelled_out: bool) -> bool:
    own, needed = set(PLACEHOLDER.findall(form)), set(PLACEHOLDER.findall(english))
    return own == needed or (spelled_out and own == needed - {"%(count)s"})
