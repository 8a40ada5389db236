"""Numbers as people type them, and the ranges that a key can name. Values are exact."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

SIGN = r"(?P<sign>[-+]?) ?"
POWER = r"(?: ?(?:e|[x×*·] ?10 ?\^)(?P<power>[-+]?\d{1,3}))?"
# Tried in turn. So 1,234 is a thousand and more, and a comma is decimal where it cannot be that.
SPELLINGS = [
    re.compile(f"{SIGN}{digits}{POWER}", re.I)
    for digits in (
        r"(?P<whole>\d*)(?:\.(?P<decimals>\d*))?",
        r"(?P<whole>(?!0)\d{1,3}(?:,\d{3})+)(?:\.(?P<decimals>\d+))?",
        r"(?P<whole>(?!0)\d{1,3}(?:[ ']\d{3})+)(?:[.,](?P<decimals>\d+))?",
        r"(?P<whole>(?!0)\d{1,3}(?:\.\d{3})+)(?:,(?P<decimals>\d+))?",
        r"(?P<whole>\d*),(?P<decimals>\d+)",
    )
]
SAME_MARKS = str.maketrans("−–－＋．，’٫٬", "---+.,'.,")
# With a zero at either end, as in 007 or 3.10, it is more likely a code or a version.
PLAIN = re.compile(r"[-−]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+|(?=\.))(?:[.,]\d*[1-9])?")
TOLERANCE = re.compile(r"(.+?)(?:±|\+/?-)([^%]+)(%?)")
BOUNDS = re.compile(r"(.+?)(?: to |\.\.)(.+)")
MAX_LENGTH = 100


class Range(NamedTuple):
    """Both ends are inside."""

    low: Fraction
    high: Fraction

    def holds(self, text: str) -> bool:
        value = read_number(text)
        return value is not None and self.low <= value <= self.high


def read_number(text: str) -> Fraction | None:
    text = " ".join(text.translate(SAME_MARKS).split())
    if len(text) > MAX_LENGTH:
        return None
    for spelling in SPELLINGS:
        match = spelling.fullmatch(text)
        if match and (match["whole"] or match["decimals"]):
            whole = re.sub(r"\D", "", match["whole"])
            digits = f"0{whole}.{match['decimals'] or 0}"
            return Fraction(Decimal(f"{match['sign']}{digits}e{match['power'] or 0}"))
    return None


def is_plain_number(text: str) -> bool:
    return bool(PLAIN.fullmatch(text)) and read_number(text) is not None


def read_range(text: str) -> Range | None:
    """Read `2.5`, `9.81 ± 0.05`, `9.81 ± 1%` or `1 to 5`."""
    if (value := read_number(text)) is not None:
        return Range(value, value)
    if len(text) > 2 * MAX_LENGTH:
        return None
    if match := TOLERANCE.fullmatch(text):
        value, tolerance = read_number(match[1]), read_number(match[2])
        if value is None or tolerance is None or tolerance < 0:
            return None
        if match[3]:
            tolerance *= abs(value) / 100
        return Range(value - tolerance, value + tolerance)
    if match := BOUNDS.fullmatch(text):
        low, high = read_number(match[1]), read_number(match[2])
        if low is not None and high is not None and low <= high:
            return Range(low, high)
    return None
