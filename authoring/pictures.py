"""Pictures that an import replaced, kept under new names for the revisions that showed them."""

from datetime import datetime
from posixpath import splitext
from secrets import token_hex

from authoring.models import RemovedAsset
from courses.models import Asset, Course, Revision
from formats.paths import path_of
from markup.lessons import parse_lesson


def set_aside(course: Course, digests: dict[str, str], moment: datetime) -> None:
    """Move each picture out of the way of one with the same path and another digest."""
    pictures = course.assets.filter(width__isnull=False).only("course", "path", "digest")
    replaced = [x for x in pictures if digests.get(x.path, x.digest) != x.digest]
    RemovedAsset.objects.filter(asset__in=replaced).delete()
    RemovedAsset.objects.bulk_create(
        RemovedAsset(asset=x, former_path=x.path, replaced_at=moment) for x in replaced
    )
    for picture in replaced:
        stem, suffix = splitext(picture.path)
        picture.path = f"{stem}-{token_hex(4)}{suffix}"
    Asset.objects.bulk_update(replaced, ["path"], batch_size=500)


def replaced_since(revision: Revision) -> dict[str, str]:
    """Where each picture that the revision was written with is now, by the path that it had."""
    lesson = revision.lesson
    paths = {path_of(link.target, lesson.path) for link in parse_lesson(revision.source).links}
    later = RemovedAsset.objects.filter(
        asset__course=lesson.course_id, former_path__in=paths, replaced_at__gt=revision.created_at
    )
    return dict(later.order_by("-replaced_at").values_list("former_path", "asset__path"))
