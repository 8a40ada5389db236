"""Whole repositories: their menus, and the files that lie aside."""

from zipfile import ZipInfo

import pytest

from formats.folders.output import write_folder
from formats.folders.reading import read_folder
from formats.folders.tree import read_path, read_upload
from tests.authoring.files.folders import png, write, zipped
from tests.formats.sources import Course, page

WEBSITE = """
website:
  navbar:
    left: [index.qmd, {text: Labs, menu: [labs/z.qmd, labs/a.qmd]}]
  sidebar:
    contents: [{section: More, contents: [{auto: more}]}]
"""


def test_a_quarto_website_starts_at_home_and_follows_its_menus():
    pages = {f"{name}.qmd": "# Title\n\nText" for name in ("index", "labs/a", "labs/z", "more/m")}
    course = Course(pages | {"_quarto.yml": WEBSITE})

    assert course.outline[1:] == [("More", ["m"]), ("Labs", ["z", "a"])]
    assert not course.warnings


@pytest.mark.parametrize("reference", ["@pot", "![](#pot)"])
def test_a_myst_project_refers_to_a_figure(reference):
    figure = "# B\n\n:::{figure} a.png\n:label: pot\nA pot.\n:::"
    files = {"a.md": f"# A\n\nSee {reference}, @ann.", "b.md": figure, "a.png": png()}
    course = Course(files | {"myst.yml": "project: {toc: [{file: a.md}, {file: b.md}]}"})

    assert "See [Figure 1](b.md#pot), @ann." in course.source


def test_a_workflow_can_be_included_and_is_not_served():
    files = {".github/workflows/a.yml": "on: push", ".github/.env": "SECRET"}
    text = '```\n--8<-- ".github/workflows/a.yml"\n--8<-- ".github/.env"\n```'
    course = page("mkdocs", text, files)

    assert "on: push" in course.source
    assert "SECRET" not in course.source
    assert not course.folder.assets


def test_a_symbolic_link_brings_pictures_from_inside_the_folder(tmp_path):
    files = {"a.md": "![A](a.png)", "art/b.png": png(), "art/key.md": "Key", ".c.png": png()}
    root = write(tmp_path / "tea", files)
    links = {"a.png": "art/b.png", "img": "art", "key.png": "art/key.md", "c.png": ".c.png"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    entries = {ZipInfo(name): target for name, target in links.items()}
    for entry in entries:
        entry.external_attr = 0o120777 << 16

    for tree in read_path(root), read_upload("tea.zip", zipped(files | entries)):
        folder = read_folder(tree)
        assert folder.assets == dict.fromkeys(["a.png", "art/b.png", "img/b.png"], png())
        assert "img/key.md" not in tree.sizes
        assert folder.skipped.keys() == {"key.png", "c.png", ".c.png"}


def test_an_export_leaves_a_linked_picture_as_it_is(tmp_path):
    write(tmp_path, {"b.png": png()})
    (tmp_path / "a.png").symlink_to("b.png")

    write_folder(tmp_path, {"a.md": b"Text", "a.png": png()}, known=[])

    assert (tmp_path / "a.png").is_symlink()
    assert (tmp_path / "a.md").read_text() == "Text"
