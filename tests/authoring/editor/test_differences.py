from hypothesis import given
from hypothesis import strategies as st

from authoring.editing.differences import combine, compare

texts = st.lists(st.sampled_from(["", "a", "b", "c d", "c e"]), max_size=20).map("\n".join)


def shown(rows):
    return [(row.kind, row.number, "".join(text for text, _ in row.pieces)) for row in rows]


@given(texts, texts)
def test_each_row_is_a_line_of_its_text(before, after):
    rows = shown(compare(before, after))

    assert bool(rows) == (before != after)
    for kind, number, text in rows:
        if kind != "gap":
            assert (before if kind == "removed" else after).split("\n")[number - 1] == text


def test_the_changed_word_is_marked():
    _, added = compare("Teh client asks", "The client asks")

    assert added.pieces == (("The", True), (" client asks", False))


@given(texts, texts)
def test_combining_with_no_other_change_gives_the_changed_text(base, changed):
    for theirs, mine in (base, changed), (changed, base), (changed, changed):
        assert combine(base, theirs, mine) == (changed, [])


@given(texts, texts, texts)
def test_combining_loses_no_new_line(base, theirs, mine):
    new = set(f"{theirs}\n{mine}".split("\n")) - set(base.split("\n")) - {""}

    assert new <= set(combine(base, theirs, mine)[0].split("\n"))


def test_both_versions_of_one_line_are_kept_and_pointed_out():
    assert combine("a\nb\nc", "a\nAlpha\nc", "a\nBeta\nc") == ("a\nAlpha\nBeta\nc", [2])
