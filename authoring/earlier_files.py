"""Files that an import removed or replaced, kept for the revisions that used them."""

import re
from collections.abc import Container, Iterator
from datetime import datetime
from posixpath import basename, dirname, relpath, splitext
from secrets import token_hex
from urllib.parse import quote, unquote

from authoring.models import EarlierVersion, RemovedAsset
from courses.models import Asset, Course, Revision
from formats.folders.course import CourseState
from formats.paths import paths_used_by

WORD = re.compile(r"\w+(?:\.\w+)*")
# What comes before a path in a link, an HTML attribute, a link's definition or an exercise.
BEFORE_PATH = r"""(?:[(<"']|\]: +|file: +)(?:\./)?"""


def uses_of(paths: set[str], state: CourseState) -> Iterator[tuple[int, str]]:
    """Each lesson that is not archived, with each of these files that its text uses."""
    names = {word for path in paths for word in WORD.findall(basename(path))[-1:]}
    for key, lesson in state.lessons.items() if paths else []:
        # Only a text that has one of the names is worth parsing.
        if not lesson.archived and names.intersection(WORD.findall(unquote(lesson.source))):
            for path in paths & paths_used_by(lesson.source, lesson.path):
                yield key, path


def files_of_history(course: Course, site: CourseState, result: CourseState) -> set[str]:
    """Of the files that go or are replaced, those that were a cover or that a revision names."""
    stored = Asset.objects.filter(course=course.pk).values_list("path", "digest")
    current = site.assets | result.assets
    leaving = {path for path, x in stored if path in current and result.assets.get(path) != x}
    words = set()
    sources = Revision.objects.filter(lesson__course=course.pk).values_list("source", flat=True)
    for source in sources.iterator() if leaving else []:
        words.update(WORD.findall(unquote(source)))
    attached = {path for lesson in site.lessons.values() for path in lesson.attachments}
    named = {path for path in leaving if words.issuperset(WORD.findall(basename(path)))}
    versions = EarlierVersion.objects.filter(course=course.pk)
    covers = {course.cover, *versions.values_list("cover__path", flat=True)}
    return named | (leaving & covers) | (leaving & attached) - result.assets.keys()


def retire_files(course: Course, paths: set[str], taken: Container[str], moment: datetime) -> None:
    """Take files out of the course's folder. One whose path is `taken` gets another."""
    assets = list(course.assets.filter(path__in=paths))
    removals = [RemovedAsset(asset=asset) for asset in assets]
    for removal in removals:
        if removal.asset.path in taken:
            removal.former_path, removal.replaced_at = removal.asset.path, moment
            stem, suffix = splitext(removal.former_path)
            removal.asset.path = f"{stem}-{token_hex(4)}{suffix}"
    RemovedAsset.objects.filter(asset__in=assets).delete()
    RemovedAsset.objects.bulk_create(removals)
    Asset.objects.bulk_create(
        assets, update_conflicts=True, unique_fields=["id"], update_fields=["path"]
    )


def replaced_since(revision: Revision) -> dict[str, str]:
    """Where each file that the revision was written with is now, by the path that it had."""
    lesson = revision.lesson
    later = RemovedAsset.objects.filter(
        asset__course=lesson.course_id,
        former_path__in=paths_used_by(revision.source, lesson.path),
        replaced_at__gt=revision.created_at,
    )
    return dict(later.order_by("-replaced_at").values_list("former_path", "asset__path"))


def with_own_files(revision: Revision) -> str:
    """The revision's source, naming the files that it was written with where they are now."""
    source, home = revision.source, dirname(f"/{revision.lesson.path}")
    for former, path in replaced_since(revision).items():
        stem, suffix = splitext(relpath(f"/{former}", home))
        mark = splitext(path)[0].removeprefix(splitext(former)[0])
        written = f"{BEFORE_PATH}(?:{re.escape(stem)}|{re.escape(quote(stem))})"
        source = re.sub(rf"{written}(?={re.escape(suffix)}(?![\w.-]))", rf"\g<0>{mark}", source)
    return source
