"""What becomes of an image or a handout whose file has left the folder."""

import re
from posixpath import basename
from urllib.parse import unquote

from authoring.sync.merging import Merge
from courses.models import AssetUse, Course, Revision
from formats.folders.folder import Folder
from formats.folders.layout import folders_above

WORD = re.compile(r"\w+(?:\.\w+)*")


def keep_shown_assets(course: Course, folder: Folder, merge: Merge) -> None:
    """A picture stays while a lesson shows it. Another file stays only for a text of the site's."""
    site, result = merge.site, merge.result
    gone = site.assets.keys() - result.assets.keys() - folder.originals.keys()
    gone = {path for path in gone if not _is_left_out(path, folder)}
    if (cover := result.settings.get("cover")) in gone:
        result.assets[cover] = site.assets[cover]
        merge.kept.append(f"{cover}: the file is gone, but it is still the cover")
    elif cover and cover not in result.assets:
        result.settings = result.settings | {"cover": ""}
    if not gone:
        return
    pictures = set(course.assets.filter(width__isnull=False).values_list("path", flat=True))
    uses = AssetUse.objects.filter(course=course, path__in=gone, lesson__in=site.lessons)
    for key, path in uses.values_list("lesson", "path"):
        lesson, written = result.lessons[key], merge.files.lessons.get(key)
        if lesson.archived or path in result.assets or basename(path) not in unquote(lesson.source):
            continue
        if path in pictures or not written or written.digest != lesson.digest:
            result.assets[path] = site.assets[path]
            merge.kept.append(f"{path}: the file is gone, but {lesson.path} still uses it")


def _is_left_out(path: str, folder: Folder) -> bool:
    return path in folder.skipped or any(f"{x}/" in folder.skipped for x in folders_above(path))


def assets_of_history(course: Course, merge: Merge) -> set[str]:
    """The removed ones that a revision may show. A name is enough: one too many does no harm."""
    gone = merge.site.assets.keys() - merge.result.assets.keys()
    if not gone:
        return gone
    words = set()
    sources = Revision.objects.filter(lesson__course=course).values_list("source", flat=True)
    for source in sources.iterator():
        words.update(WORD.findall(unquote(source)))
    attached = {path for lesson in merge.site.lessons.values() for path in lesson.attachments}
    return {p for p in gone if p in attached or words.issuperset(WORD.findall(basename(p)))}
