"""Writing a planned import. Nothing is parsed or rendered here."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts.models import User
from authoring.models import RemovedAsset
from authoring.publishing import (
    Overtaken,
    create_course,
    describe_course,
    publish_revision,
    save_revision,
    store_rendering,
    unpublish_lesson,
)
from authoring.sync.planning import Plan
from authoring.sync.site import read_site
from courses.locks import lock_course
from courses.models import Course, Lesson, Module, OldAddress
from formats.folders.names import name_of, title_from
from formats.folders.state import CourseState, LessonState


@transaction.atomic
def store_plan(plan: Plan, author: User | None) -> None:
    """Write all of it. Raises Overtaken if the site is no longer as it was planned for."""
    course, result = plan.course, plan.merge.result
    for name, value in result.settings.items():
        setattr(course, name, value)
    if course.pk:
        _claim(course, plan.merge.site)
        course.save(update_fields=list(result.settings))
    else:
        _create(course, author)
    _write_assets(plan)
    modules = _write_modules(course, result)
    lessons = _write_lessons(plan, result.rekeyed(modules, {}), author)
    if plan.renderings.description:
        describe_course(course, course.description, plan.renderings.description)
    _write_originals(plan)
    own, state = plan.baseline, plan.recorded.rekeyed(modules, lessons)
    values = {"state": state.as_data(), "files": state.files, "imported_at": timezone.now()}
    course.baselines.update_or_create(
        name=own.name, sender=own.sender, place=own.place, defaults=values
    )


def _claim(course: Course, seen: CourseState) -> None:
    lock_course(course)
    now = read_site(Course.objects.get(pk=course.pk))
    # Dictionaries are equal in any order, and the data is not.
    if now != seen or now.as_data() != seen.as_data():
        raise Overtaken


def _create(course: Course, author: User | None) -> None:
    try:
        if author:
            create_course(course, author)
        else:
            course.save()
    except IntegrityError:
        raise Overtaken from None  # Someone has just taken the slug.


def _write_assets(plan: Plan) -> None:
    before, after = plan.merge.site.assets, plan.merge.result.assets
    changed = [path for path in after if before.get(path) != after[path]]
    assets = plan.course.assets.only("pk")
    assets.filter(path__in=[*changed, *(before.keys() - after.keys() - plan.remembered)]).delete()
    remembered = assets.filter(path__in=plan.remembered)
    RemovedAsset.objects.bulk_create(RemovedAsset(asset=asset) for asset in remembered)
    for path in changed:
        width, height = plan.renderings.files.sizes[path]
        data = plan.folder.assets[path]
        plan.course.assets.create(
            path=path, data=data, digest=after[path], width=width, height=height
        )


def _write_modules(course: Course, result: CourseState) -> dict[int, int]:
    """Return the id that each module now has."""
    rows = course.modules.in_bulk()
    ids = {}
    for position, (key, state) in enumerate(result.modules.items()):
        module = rows.get(key) or Module(course=course)
        _update(module, position=position, **vars(state))
        ids[key] = module.pk
    return ids


def _write_lessons(plan: Plan, result: CourseState, author: User | None) -> dict[int, int]:
    """Return the id that each lesson now has. Their modules are stored already."""
    course = plan.course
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
            fields = {n: vars(state)[n] for n in ("path", "slug", "archived", "attachments")}
            _update(lesson, module_id=module, position=position, **fields)
            _write_texts(plan, key, lesson, author)
            ids[key] = lesson.pk
    addresses.filter(slug__in=course.lessons.values("slug")).delete()
    return ids


def _title(lesson: LessonState) -> str:
    """For a lesson whose source gives none."""
    return title_from(name_of(lesson.path)) or lesson.slug


def _update(row: Lesson | Module, **fields: object) -> None:
    if row.pk is None or any(getattr(row, name) != value for name, value in fields.items()):
        for name, value in fields.items():
            setattr(row, name, value)
        row.save()


def _write_texts(plan: Plan, key: int, lesson: Lesson, author: User | None) -> None:
    """Oldest first: the files' own text if it was merged or lost, the lesson's, and its draft."""
    old, new = plan.merge.site.lessons.get(key), plan.merge.result.lessons[key]
    note = "Imported"
    if document := plan.renderings.history.get(key):
        before = {"latest": lesson.latest, "title": lesson.title}
        save_revision(lesson, plan.merge.history[key], document, author, "As it was in the files")
        _update(lesson, **before)
        note = "Merged in an import"
    if document := plan.renderings.lessons.get(key):
        if not document.title and old and (old.path, old.digest) != (new.path, new.digest):
            _update(lesson, title=_title(new))
        revision = lesson.published or lesson.withdrawn or lesson.latest
        if new.unpublished:
            unpublish_lesson(lesson)
        if old and old.digest == new.digest and revision:
            store_rendering(revision, document)
        else:
            revision = save_revision(lesson, new.source, document, author, note)
            if lesson.withdrawn_id:
                # The text that was replaced must not be the one that "Publish again" brings back.
                _update(lesson, withdrawn=revision if new.draft else None)
        if not new.unpublished and lesson.published_id != revision.pk:
            publish_revision(revision, document)
    if document := plan.renderings.drafts.get(key):
        save_revision(lesson, new.draft, document, author, "Merged in an import")


def _write_originals(plan: Plan) -> None:
    """Only what these files changed, since the others may have come in newer from elsewhere."""
    folder, base = plan.folder, plan.merge.base.files
    stored = dict(plan.course.originals.values_list("path", "digest"))
    digests = {path: folder.state.files[path] for path in folder.originals}
    changed = [path for path in digests if digests[path] not in (base.get(path), stored.get(path))]
    plan.course.originals.filter(path__in=[*changed, *(base.keys() - digests.keys())]).delete()
    for path in changed:
        data, questions = folder.originals[path], folder.questions.get(path, "")
        plan.course.originals.create(
            path=path, data=data, digest=digests[path], questions=questions
        )
