"""Names for places in a lesson, as GitHub makes them."""

import unicodedata
from collections import Counter


def slug(heading: str) -> str:
    """Letters, marks and digits of any script are kept, and spaces become hyphens."""
    kept = (
        character
        for character in heading.lower()
        if character in " -_" or unicodedata.category(character)[0] in "LMN"
    )
    return "".join(kept).replace(" ", "-") or "section"


def element_id(name: str) -> str:
    """The id for an author's anchor. The page around a lesson uses `main` and `p-…`."""
    return f"user-content-{name}" if name == "main" or name.startswith("p-") else name


class Anchors:
    """Gives out each name once. `taken` holds both the names and their ids."""

    def __init__(self, taken: set[str]) -> None:
        self.taken = taken
        self.repeats: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        name = wanted
        while element_id(name) in self.taken:
            self.repeats[wanted] += 1
            name = f"{wanted}-{self.repeats[wanted]}"
        self.taken |= {name, element_id(name)}
        return element_id(name)
