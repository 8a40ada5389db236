import pytest
from hypothesis import given
from hypothesis import strategies as st

from authoring.editing.differences import compare, merge_texts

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
def test_an_edit_that_one_side_or_both_made_comes_through(base, edited):
    for site, files in (base, edited), (edited, base), (edited, edited):
        assert merge_texts(base, site, files) == ([], edited, edited, edited)


@given(texts, texts, texts)
def test_the_sides_are_treated_alike_and_both_keeps_every_new_line(base, site, files):
    assert merge_texts(base, site, files).site == merge_texts(base, files, site).files
    new = {*site.split("\n"), *files.split("\n")} - set(base.split("\n"))
    assert new <= set(merge_texts(base, site, files).both.split("\n"))


def test_both_versions_of_one_line_are_kept_and_pointed_out():
    merged = merge_texts("a\nb\nc", "a\nAlpha\nc", "a\nBeta\nc")
    assert (merged.both, merged.clashes) == ("a\nAlpha\nBeta\nc", [2])


def test_additions_at_one_place_clash_and_what_they_share_is_written_once():
    merged = merge_texts("a\nz", "a\nb\nsite\ny\nz", "a\nb\nfiles\ny\nz")
    assert (merged.both, merged.clashes) == ("a\nb\nsite\nfiles\ny\nz", [2])


@pytest.mark.parametrize(
    ("site", "files", "merged"),
    [
        ("A\nb", "a\nB", "A\nB"),
        ("a\nB", "a\n\nnew\n\nb", "a\n\nnew\n\nB"),
        ("a\nB", "a\nb\n\nnew", "a\nB\n\nnew"),
    ],
)
def test_edits_to_neighbouring_lines_are_merged(site, files, merged):
    assert merge_texts("a\nb", site, files) == ([], merged, merged, merged)


def test_a_line_that_both_sides_added_is_not_written_twice_unasked():
    assert merge_texts("a\nz", "A\nnew\nz", "a\nnew\nz").clashes
