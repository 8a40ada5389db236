"""Making the site hold a merged course. The caller has opened the transaction."""

from accounts.models import User
from authoring.files.folder import Folder
from authoring.files.names import name_of, title_from
from authoring.files.state import CourseState, LessonState, digest_of
from authoring.models import Original
from authoring.publishing import describe_course, publish_revision, save_revision, store_rendering
from authoring.sync.rendering import Renderings, new_assets
from courses.assets import store_asset
from courses.models import Course, Lesson, Module, OldAddress
from markup.document import Document


def write_course(course: Course, folder: Folder, site: CourseState, result: CourseState) -> None:
    for name, value in result.settings.items():
        setattr(course, name, value)
    course.save()
    course.assets.filter(path__in=site.assets.keys() - result.assets.keys()).delete()
    for path, data in new_assets(folder, site, result).items():
        store_asset(course, path, data)


def write_modules(course: Course, result: CourseState) -> dict[int, int]:
    """Return the id that each module now has."""
    rows = course.modules.in_bulk()
    ids = {}
    for position, (key, state) in enumerate(result.modules.items()):
        module = rows.get(key) or Module(course=course)
        _update(module, position=position, **vars(state))
        ids[key] = module.pk
    return ids


def write_lessons(
    course: Course,
    site: CourseState,
    result: CourseState,
    renderings: Renderings,
    author: User | None,
) -> dict[int, int]:
    """Return the id that each lesson now has. Their modules are stored already."""
    rows = course.lessons.in_bulk()
    renamed = [key for key, lesson in rows.items() if lesson.slug != result.lessons[key].slug]
    for key in renamed:
        # Two lessons may be swapping slugs, so each lets go of its own first.
        course.lessons.filter(pk=key).update(slug=f"/{key}")
    addresses = OldAddress.objects.filter(lesson__course=course)
    addresses.filter(slug__in=[rows[key].slug for key in renamed]).delete()
    OldAddress.objects.bulk_create(OldAddress(lesson_id=k, slug=rows[k].slug) for k in renamed)

    ids = {}
    for module, members in result.lessons_by_module().items():
        for position, key in enumerate(members):
            state = result.lessons[key]
            lesson = rows.get(key) or Lesson(course=course, title=_title(state))
            fields = {
                name: vars(state)[name] for name in ("path", "slug", "archived", "attachments")
            }
            _update(lesson, module_id=module, position=position, **fields)
            if document := renderings.lessons.get(key):
                _write_text(lesson, site.lessons.get(key), state, document, author)
            ids[key] = lesson.pk
    addresses.filter(slug__in=course.lessons.values("slug")).delete()
    if renderings.description:
        describe_course(course, course.description, renderings.description)
    return ids


def _title(lesson: LessonState) -> str:
    """For a lesson whose source gives none."""
    return title_from(name_of(lesson.path)) or lesson.slug


def _update(row: Lesson | Module, **fields: object) -> None:
    if row.pk is None or any(getattr(row, name) != value for name, value in fields.items()):
        for name, value in fields.items():
            setattr(row, name, value)
        row.save()


def _write_text(
    lesson: Lesson,
    old: LessonState | None,
    new: LessonState,
    document: Document,
    author: User | None,
) -> None:
    if not document.title and old and (old.path, old.digest) != (new.path, new.digest):
        _update(lesson, title=_title(new))
    revision = lesson.published or lesson.latest
    if new.unpublished:
        _update(lesson, published_id=None)
    if old and old.digest == new.digest and revision:
        store_rendering(revision, document)
    else:
        revision = save_revision(lesson, new.source, document, author, note="Imported")
    if not new.unpublished and lesson.published_id != revision.pk:
        publish_revision(revision, document)


def write_originals(course: Course, folder: Folder) -> None:
    stored = dict(course.originals.values_list("path", "digest"))
    digests = {path: digest_of(data) for path, data in folder.originals.items()}
    changed = [path for path in digests if stored.get(path) != digests[path]]
    gone = set() if folder.single else stored.keys() - digests.keys()
    course.originals.filter(path__in=[*changed, *gone]).delete()
    Original.objects.bulk_create(
        Original(
            course=course,
            path=path,
            data=folder.originals[path],
            digest=digests[path],
            questions=folder.questions.get(path, ""),
            front=folder.fronts.get(path, {}),
        )
        for path in changed
    )
