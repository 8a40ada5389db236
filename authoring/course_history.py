"""A course's earlier descriptions and covers. Whoever calls these holds the course's lock."""

from posixpath import basename

from authoring.editing.inserts import upload_path
from authoring.models import EarlierVersion, RemovedAsset
from authoring.publishing import describe_course, read_source
from courses.assets import store_asset
from courses.links import CourseFiles
from courses.models import Course
from formats.folders.course import CourseState, Folder


def keep_description(course: Course, text: str, note: str) -> None:
    if text.strip():
        course.earlier_versions.filter(description=text).delete()
        course.earlier_versions.create(description=text, note=note)


def keep_cover(course: Course, path: str, note: str) -> None:
    if picture := course.assets.filter(path=path).first():
        course.earlier_versions.filter(cover=picture).delete()
        course.earlier_versions.create(cover=picture, note=note)


def keep_replaced(course: Course, site: CourseState, result: CourseState) -> None:
    """What an import is about to replace."""
    if _description(site) != _description(result):
        keep_description(course, _description(site), "Replaced by an import")
    if _cover(site) != _cover(result):
        keep_cover(course, site.settings.get("cover", ""), "Replaced by an import")


def keep_not_taken(course: Course, folder: Folder, base: CourseState, result: CourseState) -> None:
    """What the files changed and an import, which has stored them, did not take as it was."""
    files, note = folder.state, "As it was in the files"
    if _description(files) not in (_description(base), _description(result)):
        keep_description(course, _description(files), note)
    path, digest = _cover(files)
    if digest and (path, digest) not in (_cover(base), _cover(result)):
        if result.assets.get(path) != digest:
            data = folder.assets[path]
            path = upload_path("images", basename(path), data)
            if path not in result.assets:
                RemovedAsset.objects.create(asset=store_asset(course, path, data))
        keep_cover(course, path, note)


def restore_version(version: EarlierVersion) -> None:
    """What it replaces takes its place in the history."""
    course, note = Course.objects.get(pk=version.course_id), "Replaced by an earlier one"
    version.delete()
    if version.cover:
        keep_cover(course, course.cover, note)
        RemovedAsset.objects.filter(asset=version.cover).delete()
        Course.objects.filter(pk=course.pk).update(cover=version.cover.path)
    else:
        keep_description(course, course.description, note)
        document = read_source(version.description, "README.md", CourseFiles(course))
        describe_course(course, version.description, document)


def _description(state: CourseState) -> str:
    return str(state.settings.get("description", ""))


def _cover(state: CourseState) -> tuple[str, str | None]:
    path = state.settings.get("cover", "")
    return path, state.assets.get(path)
