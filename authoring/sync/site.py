"""A course as the site has it, and as its files had it last time."""

from dataclasses import replace

from django.db.models import F
from django.db.models.functions import Coalesce

from authoring.files.config import SETTINGS
from authoring.files.folder import Known
from authoring.files.state import CourseState, LessonState, ModuleState, digest_of
from authoring.models import Baseline
from courses.models import Course, Revision
from markup.source import normalise


def read_site(course: Course) -> CourseState:
    """A lesson's source is the published one or, when there is none, the latest."""
    if course.pk is None:
        return CourseState()
    state = CourseState(
        settings={name: getattr(course, name) for name in SETTINGS}
        | {"title": " ".join(course.title.split()), "description": normalise(course.description)},
        assets=dict(course.assets.values_list("path", "digest")),
    )
    for module in course.modules.all():
        fields = module.path, " ".join(module.title.split()), module.unpublished, module.archived
        state.modules[module.pk] = ModuleState(*fields)
    drafts = Revision.objects.filter(
        lesson__course=course, lesson__latest=F("pk"), lesson__published__isnull=False
    ).exclude(lesson__published=F("pk"))
    newer = {key: normalise(source) for key, source in drafts.values_list("lesson", "source")}
    lessons = course.lessons.in_order().annotate(
        source=Coalesce("published__source", "latest__source")
    )
    for lesson in lessons:
        source = normalise(lesson.source or "")
        state.lessons[lesson.pk] = LessonState(
            lesson.path,
            lesson.slug,
            lesson.module_id,
            digest_of(source),
            unpublished=lesson.published_id is None,
            archived=lesson.archived,
            attachments=lesson.attachments,
            source=source,
            draft="" if newer.get(lesson.pk) == source else newer.get(lesson.pk, ""),
        )
    return state


def read_known(course: Course) -> Known:
    known = Known()
    rows = course.originals.values_list("digest", "questions", "front") if course.pk else []
    for digest, questions, front in rows:
        known.questions[digest], known.fronts[digest] = questions, front
    return known


def find_baseline(course: Course, name: str | None) -> Baseline:
    """The baseline of that name or, given None, the one last imported. It may be unsaved.

    An export from another site counts as plain files. Plain and bundled files start from
    each other, and then go their own ways: an upgrade must not undo an author's import.
    """
    rows = course.baselines.all() if course.pk else Baseline.objects.none()
    if name is None:
        found = rows.exclude(name=Baseline.BUNDLED).filter(imported_at__isnull=False)
        name = found.order_by("imported_at").values_list("name", flat=True).last() or Baseline.PLAIN
    own = name if name == Baseline.BUNDLED or rows.filter(name=name).exists() else Baseline.PLAIN
    if baseline := rows.filter(name=own).first():
        return baseline
    other = rows.filter(name__in=[Baseline.PLAIN, Baseline.BUNDLED]).first()
    state = other.state if other else CourseState().as_data()
    return Baseline(course=course, name=own, state=state, files={})


def rekeyed(state: CourseState, modules: dict[int, int], lessons: dict[int, int]) -> CourseState:
    """The same course under other ids. An id that is not given stays."""
    return replace(
        state,
        modules={modules.get(key, key): module for key, module in state.modules.items()},
        lessons={
            lessons.get(key, key): replace(lesson, module=modules.get(lesson.module, lesson.module))
            for key, lesson in state.lessons.items()
        },
    )
