"""Writing a planned import, all or nothing. Nothing is parsed or rendered here."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.db import IntegrityError
from django.db.models import BigIntegerField, OuterRef, Subquery, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from accounts.models import User
from authoring.models import RemovedAsset, Staging
from authoring.pictures import set_aside
from authoring.publishing import (
    Overtaken,
    create_course,
    describe_course,
    publish_revision,
    store_rendering,
)
from authoring.sync.planning import Plan
from authoring.sync.rendering import Progress
from authoring.sync.site import read_site
from authoring.sync.staging import (
    ABANDONED_AFTER,
    TEXT_FIELDS,
    Stage,
    new_stage,
    stage_files,
    stage_lessons,
)
from courses.locks import lock_course
from courses.models import AssetUse, Course, Lesson, Module, OldAddress, Revision, Section
from courses.pacing import Pace
from formats.folders.state import CourseState
from quizzes.models import Question
from quizzes.questions import save_wordings

Row = TypeVar("Row", Lesson, Module)

RERENDERED_AT_ONCE = 20
OUTDATED = 0  # as a renderer's version; `refresh_renderings` mends such a revision too


def store_plan(
    plan: Plan, author: User | None, progress: Progress, seal: Callable[[], object] | None
) -> None:
    """Raises Overtaken if the site is no longer as it was planned for.

    `seal` is called in the one transaction that changes the course, and may raise to undo it.
    """
    course = plan.course
    stamp = _stamp(course) if course.pk else set()
    rows = course.lessons.in_bulk() if course.pk else {}
    if course.pk:
        _check_unchanged(course, plan.merge.site)
    with new_stage() as stage:
        try:
            stage_files(stage, plan, progress)
            stage_lessons(stage, plan, rows, author, progress)
            with Pace().writing():
                _claim(stage, plan, stamp, author)
                later = _move_in(stage, plan, rows)
                if seal:
                    seal()
        except IntegrityError:
            if _stamp(course) == stamp:
                raise
            raise Overtaken from None  # Someone has taken the slug, or is deleting the course.
        _rerender(plan, later)


def _stamp(course: Course) -> set[object]:
    """It changes whenever anything does that a plan depends on, and is quick to read."""
    stored = Course.objects.filter(slug=course.slug)
    return set(stored.values_list("version", "assets__path", "assets__digest", "assets__removal"))


def _check_unchanged(course: Course, seen: CourseState) -> None:
    now = read_site(Course.objects.get(pk=course.pk))
    # Dictionaries are equal in any order, and the data is not.
    if now != seen or now.as_data() != seen.as_data():
        raise Overtaken


def _claim(stage: Stage, plan: Plan, stamp: object, author: User | None) -> None:
    course, settings = plan.course, plan.merge.result.settings
    if stage.course.staging.created_at < timezone.now() - ABANDONED_AFTER / 2:
        raise Overtaken  # The machine slept, and part of the stage may have been cleared.
    for name, value in settings.items():
        setattr(course, name, value)
    if course.pk:
        lock_course(course)
        if _stamp(course) != stamp:
            raise Overtaken
        course.save(update_fields=list(settings))
        return
    # The stage itself becomes the new course, so none of its rows has to move.
    course.pk = stage.course.pk
    Staging.objects.filter(course=course).delete()
    if author:
        create_course(course, author)
    else:
        course.save()


def _move_in(stage: Stage, plan: Plan, rows: dict[int, Lesson]) -> dict[int, int]:
    """Return the revisions that have yet to get their new HTML, by their lesson's id."""
    course, result = plan.course, plan.merge.result
    modules = _write_modules(course, result)
    lessons = _write_lessons(stage, course, result.rekeyed(modules, {}), rows)
    if stage.course == course:
        stage.module.delete()
    else:
        _move_files(stage, plan)
        _move_texts(stage, course)
    if plan.renderings.description:
        describe_course(course, course.description, plan.renderings.description)
    own, ids = plan.baseline, {key: lesson.pk for key, lesson in lessons.items()}
    state = plan.recorded.rekeyed(modules, ids)
    values = {"state": state.as_data(), "files": state.files, "imported_at": timezone.now()}
    course.baselines.update_or_create(
        name=own.name, sender=own.sender, place=own.place, defaults=values
    )
    return _keep_texts(stage, plan, lessons)


def _write_modules(course: Course, result: CourseState) -> dict[int, int]:
    """Return the id that each module now has."""
    rows = course.modules.in_bulk()
    modules = {key: rows.get(key) or Module(course=course) for key in result.modules}
    _save_changed(
        Module,
        [
            (modules[key], {"position": position, **vars(state)})
            for position, (key, state) in enumerate(result.modules.items())
        ],
    )
    return {key: module.pk for key, module in modules.items()}


def _write_lessons(
    stage: Stage, course: Course, result: CourseState, rows: dict[int, Lesson]
) -> dict[int, Lesson]:
    """A new lesson is its stand-in, moved. Their modules are stored already."""
    renamed = [key for key, lesson in rows.items() if lesson.slug != result.lessons[key].slug]
    # Two lessons may be swapping slugs, so each lets go of its own first.
    course.lessons.filter(pk__in=renamed).update(slug=Concat(Value("/"), Cast("pk", TextField())))
    addresses = OldAddress.objects.filter(lesson__course=course)
    addresses.filter(slug__in=[rows[key].slug for key in renamed]).delete()
    OldAddress.objects.bulk_create(OldAddress(lesson_id=k, slug=rows[k].slug) for k in renamed)

    lessons, changes = stage.lessons | rows, []
    for module, members in result.lessons_by_module().items():
        for position, key in enumerate(members):
            state, texts = vars(result.lessons[key]), stage.lessons.get(key, lessons[key])
            fields = {"course_id": course.pk, "module_id": module, "position": position}
            fields |= {name: state[name] for name in ("path", "slug", "archived", "attachments")}
            fields |= {name: getattr(texts, name) for name in TEXT_FIELDS}
            changes.append((lessons[key], fields))
    _save_changed(Lesson, changes)
    addresses.filter(slug__in=course.lessons.values("slug")).delete()
    return lessons


def _save_changed(model: type[Row], changes: Iterable[tuple[Row, dict[str, Any]]]) -> None:
    """In one statement for many rows, which must all be given the same fields."""
    changed = []
    for row, fields in changes:
        if row.pk is None or any(getattr(row, name) != value for name, value in fields.items()):
            for name, value in fields.items():
                setattr(row, name, value)
            changed.append(row)
    if changed:
        model.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=list(fields)
        )


def _move_files(stage: Stage, plan: Plan) -> None:
    course, merge = plan.course, plan.merge
    assets, originals = course.assets.only("pk"), course.originals.only("pk")
    gone = merge.site.assets.keys() - merge.result.assets.keys() - plan.remembered
    assets.filter(path__in=gone).delete()
    set_aside(course, merge.result.assets, stage.course.staging.created_at)
    assets.filter(path__in=stage.course.assets.values("path")).delete()
    remembered = assets.filter(path__in=plan.remembered)
    RemovedAsset.objects.bulk_create(RemovedAsset(asset=asset) for asset in remembered)
    stage.course.assets.update(course=course)
    originals.filter(path__in=merge.base.files.keys() - plan.folder.originals.keys()).delete()
    originals.filter(path__in=stage.course.originals.values("path")).delete()
    stage.course.originals.update(course=course)


def _move_texts(stage: Stage, course: Course) -> None:
    """From the stand-ins that are left to the lessons that they stand for."""
    real_id = Cast("slug", BigIntegerField())
    stand_ins = stage.course.lessons.annotate(real_id=real_id)
    published_anew = stand_ins.filter(published__lesson__course=stage.course).values("real_id")
    for index in Section.objects, AssetUse.objects:
        index.filter(lesson__in=published_anew).delete()
    AssetUse.objects.filter(course=stage.course).update(course=course)
    real = Subquery(stand_ins.filter(pk=OuterRef("lesson")).values("real_id"))
    for rows in Revision.objects, Question.objects, Section.objects, AssetUse.objects:
        rows.filter(lesson__in=stage.course.lessons.all()).update(lesson=real)
    save_wordings(stage.reworded)


def _keep_texts(stage: Stage, plan: Plan, lessons: dict[int, Lesson]) -> dict[int, int]:
    """Some texts stay, and are published or have a link that now leads elsewhere."""
    later = {}
    for number, (key, revision_id) in enumerate(stage.rerendered.items()):
        lesson, document = lessons[key], plan.renderings.lessons[key]
        appears = not (plan.merge.result.lessons[key].unpublished or lesson.published_id)
        if number >= RERENDERED_AT_ONCE and not appears:
            later[key] = revision_id
            continue
        revision = lesson.revisions.get(pk=revision_id)
        store_rendering(revision, document)
        if appears:
            publish_revision(revision, document)
    Revision.objects.filter(pk__in=later.values()).update(renderer_version=OUTDATED)
    return later


def _rerender(plan: Plan, revisions: dict[int, int]) -> None:
    pace = Pace()
    for keys in pace.batches(revisions):
        with pace.writing():
            lock_course(plan.course)
            # An editor may have rendered one since, from a newer state of the course.
            ids = [revisions[key] for key in keys]
            for revision in Revision.objects.filter(pk__in=ids, renderer_version=OUTDATED):
                store_rendering(revision, plan.renderings.lessons[revision.lesson_id])
