"""Storing a course's images and handouts."""

import re
from hashlib import sha256
from io import BytesIO

from django.db import transaction
from PIL import ExifTags, Image

from courses.models import Asset, AssetBytes, Course
from formats.paths import MAX_ASSET_BYTES, is_course_path

PICTURE_FORMATS = ["AVIF", "BMP", "GIF", "JPEG", "PNG", "WEBP"]
LENGTH = r"(\d{1,5})(?:\.\d+)?"

Size = tuple[int | None, int | None]


class AssetError(ValueError):
    """The message is for the author."""


def store_asset(course: Course, path: str, data: bytes) -> Asset:
    """Keep `data` at `path`, in place of what was there."""
    if not is_course_path(path):
        raise AssetError(f"“{path[:80]}” cannot be the name of a file in a course. Rename it.")
    if len(data) > MAX_ASSET_BYTES:
        raise AssetError(f"{path} is larger than {MAX_ASSET_BYTES // 10**6} MB. Make it smaller.")
    digest, size = sha256(data).hexdigest(), image_size(data)
    with transaction.atomic():
        # An import that is under way learns from the version that it must plan again.
        Course.objects.filter(pk=course.pk).renew_version()
        course.assets.filter(path=path).delete()
        return add_asset(course, path, data, digest, size)


def add_asset(course: Course, path: str, data: bytes, digest: str, size: Size) -> Asset:
    """At a free path, in the caller's transaction."""
    width, height = size
    asset = course.assets.create(path=path, digest=digest, width=width, height=height)
    AssetBytes.objects.create(asset=asset, data=data)
    return asset


def image_size(data: bytes) -> Size:
    """The width and height that a browser gives an image, or two Nones for any other file."""
    if svg := re.search(rb"<svg\s[^<>]*>", data[:4096]):
        return _svg_size(svg[0].decode(errors="replace"))
    try:
        with Image.open(BytesIO(data), formats=PICTURE_FORMATS) as image:
            turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation)
            return (image.height, image.width) if turned in (5, 6, 7, 8) else image.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None, None


def _svg_size(tag: str) -> Size:
    width = re.search(rf"""\swidth=["']{LENGTH}(?:px)?["']""", tag)
    height = re.search(rf"""\sheight=["']{LENGTH}(?:px)?["']""", tag)
    if width and height:
        return int(width[1]), int(height[1])
    box = re.search(rf"""\sviewBox=["']\s*(?:[-\d.]+[\s,]+){{2}}{LENGTH}[\s,]+{LENGTH}""", tag)
    return (int(box[1]), int(box[2])) if box else (None, None)
