import pytest
from hypothesis import given
from hypothesis import strategies as st

from authoring.sync.texts import Merged, merge_texts

TEXTS = st.lists(st.sampled_from(["", "a", "b", "c", "d"]), max_size=8).map("\n".join)


@given(TEXTS, TEXTS)
def test_an_edit_that_one_side_or_both_made_comes_through(base, edited):
    for site, files in (base, edited), (edited, base), (edited, edited):
        merged = merge_texts(base, site, files)
        assert (merged.text, merged.clashed) == (edited, False)


@given(TEXTS, TEXTS, TEXTS)
def test_the_sides_are_treated_alike_and_both_keeps_every_new_line(base, site, files):
    assert merge_texts(base, site, files, "site") == merge_texts(base, files, site, "files")
    new = {*site.split("\n"), *files.split("\n")} - set(base.split("\n"))
    assert new <= set(merge_texts(base, site, files, "both").text.split("\n"))


def test_additions_at_one_place_clash_and_what_they_share_is_written_once():
    merged = merge_texts("a\nz", "a\nb\nsite\ny\nz", "a\nb\nfiles\ny\nz")
    assert (merged.text, merged.clashed) == ("a\nb\nsite\nfiles\ny\nz", True)


@pytest.mark.parametrize(
    ("site", "files", "merged"),
    [
        ("A\nb", "a\nB", "A\nB"),
        ("a\nB", "a\n\nnew\n\nb", "a\n\nnew\n\nB"),
        ("a\nB", "a\nb\n\nnew", "a\nB\n\nnew"),
    ],
)
def test_edits_to_neighbouring_lines_are_merged(site, files, merged):
    assert merge_texts("a\nb", site, files) == Merged(merged, clashed=False)


def test_a_line_that_both_sides_added_is_not_written_twice_unasked():
    assert merge_texts("a\nz", "A\nnew\nz", "a\nnew\nz").clashed
