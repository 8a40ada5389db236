"""Making courses, modules and lessons, and putting them in order."""

import posixpath

from django.db import transaction
from django.db.models import Max

from accounts.models import User
from authoring.editing.drafts import latest_of, lock_lesson, read
from authoring.editing.rewriting import retitled
from authoring.publishing import publish_revision, render_again, save_revision
from courses.locks import lock_course
from courses.models import AssetUse, Course, Lesson, Module, OldAddress, Revision
from courses.paths import CourseFiles
from formats.folders.names import free_slug
from formats.to_markdown import escape_text
from markup.document import Document


@transaction.atomic
def add_module(course: Course, title: str) -> Module:
    lock_course(course)
    folders = {path.casefold() for path in course.modules.values_list("path", flat=True)}
    return course.modules.create(
        title=title,
        path=free_slug(title, "module", folders) if title else "",
        position=course.modules.aggregate(last=Max("position", default=-1))["last"] + 1,
    )


@transaction.atomic
def add_lesson(course: Course, module: Module | None, title: str, author: User) -> Lesson:
    """Start a draft at the end of a module. Without one, the course gets an untitled module."""
    lock_course(course)
    module = module or course.modules.filter(archived=False).last() or add_module(course, "")
    # These names mean something else in a course's folder.
    taken = {"readme", "index", "summary", "license", "licence", "contributing"}
    taken.update(OldAddress.objects.filter(lesson__course=course).values_list("slug", flat=True))
    taken.update(course.lessons.values_list("slug", flat=True))
    for (path,) in course.lessons.values_list("path").union(course.assets.values_list("path")):
        if posixpath.dirname(path) == module.path:
            taken.add(posixpath.basename(path).removesuffix(".md").casefold())
    slug = free_slug(title, "lesson", taken)
    lesson = course.lessons.create(
        module=module,
        slug=slug,
        title=title,
        path=posixpath.join(module.path, f"{slug}.md"),
        position=module.lessons.aggregate(last=Max("position", default=-1))["last"] + 1,
    )
    source = f"# {escape_text(title)}\n\n"
    save_revision(lesson, source, read(lesson, source), author, "Created")
    return lesson


def _reordered(ids: list[int], moved: int, before: int | None) -> list[int]:
    if before == moved:
        return ids
    ids = [pk for pk in ids if pk != moved]
    ids.insert(ids.index(before) if before in ids else len(ids), moved)
    return ids


@transaction.atomic
def place_lesson(lesson: Lesson, module: Module, before: int | None = None) -> None:
    """Put a lesson before another of `module`, or last. It keeps its path, so links still work."""
    lock_course(lesson.course)
    lesson.module = module
    lesson.save(update_fields=["module"])
    was = dict(module.lessons.order_by("position", "id").values_list("id", "position"))
    order = enumerate(_reordered(list(was), lesson.pk, before))
    moved = [Lesson(pk=pk, position=position) for position, pk in order if was[pk] != position]
    Lesson.objects.bulk_update(moved, ["position"])


@transaction.atomic
def place_module(module: Module, before: int | None = None) -> None:
    lock_course(module.course)
    ids = _reordered(list(module.course.modules.values_list("id", flat=True)), module.pk, before)
    Module.objects.bulk_update(
        [Module(pk=pk, position=n) for n, pk in enumerate(ids)], ["position"]
    )


@transaction.atomic
def rename_lesson(lesson: Lesson, title: str, author: User) -> None:
    """Retitle the published text at once, and any later draft without publishing it."""

    def revise(revision: Revision) -> tuple[Revision, Document]:
        source = retitled(revision.source, title)
        document = read(lesson, source)
        return save_revision(lesson, source, document, author, "Renamed"), document

    lock_lesson(lesson)
    shown, latest = lesson.published or lesson.withdrawn, latest_of(lesson)
    if lesson.published:
        publish_revision(*revise(lesson.published))
    elif lesson.withdrawn:
        lesson.withdrawn, _ = revise(lesson.withdrawn)
        lesson.save(update_fields=["withdrawn"])
    if latest != shown:
        revise(latest)


@transaction.atomic
def change_slug(lesson: Lesson, slug: str) -> None:
    """Give a lesson a new address. The old one redirects, and other lessons' links follow."""
    lock_lesson(lesson)
    course = lesson.course
    OldAddress.objects.filter(lesson__course=course, slug=slug).delete()
    lesson.old_addresses.create(slug=lesson.slug)
    lesson.slug = slug
    lesson.save(update_fields=["slug"])

    files, address = CourseFiles(course), lesson.get_absolute_url()
    links = AssetUse.objects.filter(course=course).values_list("lesson", "path")
    linking = {pk for pk, path in links if pk and files.page_url(path) == address}
    for other in course.lessons.filter(pk__in=linking, published__isnull=False):
        render_again(other.live_revision, files)
