from io import BytesIO

import pytest
from PIL import ExifTags, Image

from courses.assets import AssetError, image_size, store_asset
from formats.paths import MAX_ASSET_BYTES
from tests.authoring.files.folders import png


def turned_photo():
    exif, buffer = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (4, 3)).save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()


def test_storing_again_replaces_the_file_its_digest_and_its_size(course):
    first = store_asset(course, "img/a.png", png(3, 2))
    store_asset(course, "img/a.png", png(5, 4))

    stored = course.assets.get()
    assert (bytes(stored.bytes.data), stored.width, stored.height) == (png(5, 4), 5, 4)
    assert stored.digest != first.digest


@pytest.mark.parametrize(
    ("data", "size"),
    [
        (turned_photo(), (3, 4)),
        (b'<?xml version="1.0"?><svg stroke-width="9" width="30px" height="20">', (30, 20)),
        (b'<svg width="100%" viewBox="0 0 960.5 480">', (960, 480)),
        (png()[:20], (None, None)),
        (b"%PDF-1.7", (None, None)),
    ],
    ids=["turned", "svg", "view box", "cut short", "pdf"],
)
def test_an_image_is_measured_as_a_browser_shows_it(data, size):
    assert image_size(data) == size


@pytest.mark.parametrize("path", ["../a.png", "/a.png", "a//b.png", "a\0.png", "a\\b", "a" * 501])
def test_a_path_that_could_not_be_exported_is_refused(course, path):
    with pytest.raises(AssetError, match="Rename it"):
        store_asset(course, path, b"")


def test_a_file_past_the_limit_is_refused(course):
    with pytest.raises(AssetError, match="larger than 20 MB"):
        store_asset(course, "a.pdf", bytes(MAX_ASSET_BYTES + 1))
