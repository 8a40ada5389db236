"""A course for a new term: the same content, staff and classes, and no learners."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, TypeVar

from django.db import models, transaction

from authoring.models import RemovedAsset, Staging
from authoring.publishing import (
    Progress,
    describe_course,
    outdate_renderings,
    read_source,
    refresh_renderings,
)
from authoring.staging import staged
from authoring.sync.site import read_history
from courses.assets import store_asset
from courses.models import AssetBytes, AssetUse, Course, Lesson, Role
from courses.pacing import Pace
from courses.paths import CourseFiles
from courses.terms import copy_schedule, first_day
from learning.models import CertificateRule, Drop
from quizzes.models import Acceptance, QuestionVersion

Row = TypeVar("Row", bound=models.Model)
Ids = dict[int, int]  # the copy's, by the original's

POINTERS = ["latest_id", "published_id", "withdrawn_id"]


def copy_course(
    old: Course,
    title: str,
    slug: str,
    starts_on: date | None,
    report: Progress,
    seal: Callable[[], object],
) -> Course:
    """The copy is hidden until it is whole. `seal` runs in the transaction that shows it."""
    new = Course.objects.get(pk=old.pk)
    new.pk, new.title, new.slug = None, title, slug
    with staged(new, copy_of=old):
        modules, lessons = _copy_content(old, new, report)
        _copy_baselines(old, new, modules, lessons)
        with transaction.atomic():
            _copy_teaching(old, new, modules, lessons, starts_on)
            Staging.objects.filter(course=new).delete()
            Course.objects.filter(pk=new.pk).update(archived=False)
            seal()
    return new


def _clone(row: Row, **changes: Any) -> Row:
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return type(row)._default_manager.create(**values | changes | {"id": None})


def _clone_all(rows: Iterable[Row], **changes: Any) -> Ids:
    return {row.pk: _clone(row, **changes).pk for row in rows}


def _copy_content(old: Course, new: Course, report: Progress) -> tuple[Ids, Ids]:
    originals = list(old.lessons.in_order())
    pace, lessons = Pace(), {}
    with pace.writing():
        modules = _clone_all(old.modules.all(), course_id=new.pk)
    for path in list(old.assets.values_list("path", flat=True)):
        for stored in AssetBytes.objects.filter(asset__course=old, asset__path=path):
            store_asset(new, path, bytes(stored.data))
    for pk in list(old.originals.values_list("pk", flat=True)):
        _clone_all(old.originals.filter(pk=pk), course_id=new.pk)
    removed = old.assets.exclude(removal=None).values("path")
    RemovedAsset.objects.bulk_create(
        RemovedAsset(asset=asset) for asset in new.assets.filter(path__in=removed).only("pk")
    )
    for done, lesson in enumerate(originals):
        report("Lessons copied", done, len(originals))
        with pace.writing():
            lessons[lesson.pk] = _copy_lesson(lesson, new, modules[lesson.module_id]).pk

    # Links and pictures have the course's address in them.
    outdate_renderings(new.lessons.all())
    refresh_renderings(new, report)
    describe_course(
        new, new.description, read_source(new.description, "README.md", CourseFiles(new))
    )
    return modules, lessons


def _copy_lesson(old: Lesson, course: Course, module_id: int) -> Lesson:
    """With its history, which an import needs to merge files that were exported before."""
    new = _clone(old, course_id=course.pk, module_id=module_id, **dict.fromkeys(POINTERS))
    revisions = _clone_all(old.revisions.order_by("id"), lesson_id=new.pk)
    for name in POINTERS:
        setattr(new, name, revisions.get(getattr(old, name)))
    new.save()
    questions = _clone_all(old.questions.order_by("id"), lesson_id=new.pk)
    versions = list(QuestionVersion.objects.filter(revision=old.published_id or old.withdrawn_id))
    for version in versions:
        version.pk, version.question_id = None, questions[version.question_id]
        version.revision = new.published or new.withdrawn  # type: ignore[assignment]
    QuestionVersion.objects.bulk_create(versions)
    for accepted in Acceptance.objects.filter(question__lesson=old, course_class=None):
        _clone(accepted, question_id=questions[accepted.question_id])
    _clone_all(old.sections.all(), lesson_id=new.pk)
    _clone_all(AssetUse.objects.filter(lesson=old), course_id=course.pk, lesson_id=new.pk)
    return new


def _copy_baselines(old: Course, new: Course, modules: Ids, lessons: Ids) -> None:
    """So that a folder which went into the old course merges into the new one too."""
    texts = read_history(lessons)
    for baseline in old.baselines.order_by("id"):
        state = baseline.read(texts).rekeyed(modules, lessons)
        _clone(baseline, course_id=new.pk, state=state.as_data())


def _copy_teaching(
    old: Course, new: Course, modules: Ids, lessons: Ids, starts_on: date | None
) -> None:
    began = first_day(old)
    days = (starts_on - began).days if starts_on and began else 0
    classes: dict[int | None, int | None] = {None: None}
    for old_class in old.classes.filter(simulated=False):
        new_class = new.classes.create(name=old_class.name)
        copy_schedule(old_class, new_class, modules, lessons, days)
        classes[old_class.pk] = new_class.pk
    for role in old.roles.filter(kind__in=[Role.Kind.AUTHOR, Role.Kind.INSTRUCTOR]):
        if role.course_class_id in classes:
            class_id = classes[role.course_class_id]
            new.roles.create(user_id=role.user_id, kind=role.kind, course_class_id=class_id)
    for drop in Drop.objects.filter(module__in=modules):
        _clone(drop, module_id=modules[drop.module_id])
    _clone_all(CertificateRule.objects.filter(course=old), course_id=new.pk)
