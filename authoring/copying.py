"""A course for a new term: the same content, staff and classes, and no learners."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from authoring.models import RemovedAsset, Staging
from authoring.publishing import (
    Progress,
    outdate_renderings,
    refresh_description,
    refresh_renderings,
)
from authoring.staging import staged
from authoring.sync.site import read_history
from courses.assets import store_asset
from courses.links import CourseFiles
from courses.models import AssetBytes, AssetUse, Course, Revision, Role, Section
from courses.pacing import Pace
from courses.schedule.windows import copy_schedule, first_day
from learning.models import CertificateRule, Drop
from quizzes.models import Acceptance, Question, QuestionVersion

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
        _copy_files(old, new, report)
        modules = _clone(old.modules.all(), course_id={old.pk: new.pk})
        lessons = _copy_lessons(old, new, modules)
        # Links and pictures have the course's address in them.
        outdate_renderings(new.lessons.all())
        refresh_renderings(new, report)
        refresh_description(new, CourseFiles(new))
        _copy_baselines(old, new, modules, lessons)
        with transaction.atomic():
            _copy_teaching(old, new, modules, lessons, starts_on)
            Staging.objects.filter(course=new).delete()
            Course.objects.filter(pk=new.pk).update(archived=False)
            seal()
    return new


def _clone(rows: QuerySet[Any], **links: Ids) -> Ids:
    """Copy rows, a few at a time. `links` say where each of their foreign keys now leads."""
    ids: Ids = {}
    pace = Pace(least=5)
    for keys in pace.batches(list(rows.order_by("pk").values_list("pk", flat=True))):
        copies = {row.pk: row for row in rows.filter(pk__in=keys).order_by("pk")}
        for row in copies.values():
            row.pk = None
            for name, new_ids in links.items():
                setattr(row, name, new_ids.get(getattr(row, name)))
        with pace.writing():
            rows.model.objects.bulk_create(copies.values())
        ids |= {key: row.pk for key, row in copies.items()}
    return ids


def _copy_files(old: Course, new: Course, report: Progress) -> None:
    paths = list(old.assets.values_list("path", flat=True))
    for done, path in enumerate(paths):
        report("Files copied", done, len(paths))
        for stored in AssetBytes.objects.filter(asset__course=old, asset__path=path):
            store_asset(new, path, bytes(stored.data))
    assets = dict(new.assets.values_list("path", "pk"))
    ids = {pk: assets[path] for path, pk in old.assets.values_list("path", "pk") if path in assets}
    _clone(RemovedAsset.objects.filter(asset__in=ids), asset_id=ids)
    _clone(old.earlier_versions.all(), course_id={old.pk: new.pk}, cover_id=ids)
    _clone(old.originals.all(), course_id={old.pk: new.pk})


def _copy_lessons(old: Course, new: Course, modules: Ids) -> Ids:
    """With their history, which an import needs to merge files that were exported before."""
    originals, course = old.lessons.in_bulk(), {old.pk: new.pk}
    rows = old.lessons.filter(pk__in=originals)
    lessons = _clone(rows, course_id=course, module_id=modules, **{name: {} for name in POINTERS})
    revisions = _clone(Revision.objects.filter(lesson__in=lessons), lesson_id=lessons)
    for key, lesson in originals.items():
        pointers = {name: revisions.get(getattr(lesson, name)) for name in POINTERS}
        new.lessons.filter(pk=lessons[key]).update(**pointers)
    questions = _clone(Question.objects.filter(lesson__in=lessons), lesson_id=lessons)
    shown = [lesson.published_id or lesson.withdrawn_id for lesson in originals.values()]
    versions = QuestionVersion.objects.filter(revision__in=shown)
    _clone(versions, question_id=questions, revision_id=revisions)
    accepted = Acceptance.objects.filter(question__lesson__in=lessons, course_class=None)
    _clone(accepted, question_id=questions)
    _clone(Section.objects.filter(lesson__in=lessons), lesson_id=lessons)
    _clone(AssetUse.objects.filter(lesson__in=lessons), course_id=course, lesson_id=lessons)
    return lessons


def _copy_baselines(old: Course, new: Course, modules: Ids, lessons: Ids) -> None:
    """So that a folder which went into the old course merges into the new one too."""
    texts = read_history(lessons)
    for baseline in old.baselines.order_by("id"):
        baseline.state |= baseline.read(texts).rekeyed(modules, lessons).as_data()
        baseline.pk, baseline.course = None, new
        baseline.save()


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
    _clone(Drop.objects.filter(module__in=modules), module_id=modules)
    _clone(CertificateRule.objects.filter(course=old), course_id={old.pk: new.pk})
