"""The ways in which keyboards spell the same text."""

import re
import unicodedata

# Compatibility forms that mean something else than their plain twin: x² is not x2.
MEANINGFUL = ("<super>", "<sub>", "<fraction>", "<font>", "<circle>")
TWINS = {
    "'": "‘’‚‛ʼʻ´′‹›",
    '"': "“”„‟«»″「」",
    "-": "‐‑‒−",
    ".": "。",
    ",": "،、",
    "?": "؟",
    "ي": "ی",  # Arabic and Persian keyboards
    "ك": "ک",
    "ș": "ş",  # old and new Romanian ones
    "Ș": "Ş",
    "ț": "ţ",
    "Ț": "Ţ",
    "": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff\u0640",  # not seen
}
SAME = {ord(twin): usual for usual, twins in TWINS.items() for twin in twins}
LONG_DASH = re.compile("[–—]")


def fold(text: str, *, match_case: bool = False) -> str:
    """One spelling for all that read alike. Accents count."""
    if not text.isascii():
        text = "".join(map(_usual_form, unicodedata.normalize("NFC", text).translate(SAME)))
    text = re.sub(r"(?<=\w)`(?=\w)", "'", " ".join(text.split()))
    if not match_case:
        text = text.casefold().replace("i\u0307", "i")  # from the Turkish İ
    return unicodedata.normalize("NFC", text)


def _usual_form(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.decomposition(character).startswith(MEANINGFUL):
        return character
    return unicodedata.normalize("NFKC", character)


def same_text(one: str, other: str, *, match_case: bool = False) -> bool:
    """A long dash stands for one hyphen or, where a phone has replaced them, for two."""
    one, other = fold(one, match_case=match_case), fold(other, match_case=match_case)
    return any(LONG_DASH.sub(dash, one) == LONG_DASH.sub(dash, other) for dash in ("-", "--"))
