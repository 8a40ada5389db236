"""A course as the site has it."""

from collections.abc import Iterable

from django.db.models import Case, F, When
from django.db.models.functions import Coalesce

from courses.models import Course, Revision
from formats.folders.config import SETTINGS
from formats.folders.state import CourseState, LessonState, ModuleState, digest_of
from markup.source import normalise


def read_site(course: Course) -> CourseState:
    """A lesson's source is what learners see or last saw, and else its latest revision."""
    if course.pk is None:
        return CourseState()
    settings = {name: getattr(course, name) for name in SETTINGS}
    settings["title"] = " ".join(course.title.split())
    settings["description"] = normalise(course.description)
    assets = course.assets.filter(removal=None).values_list("path", "digest")
    state = CourseState(settings, assets=dict(assets))
    lessons = course.lessons.in_order().annotate(
        shown=Coalesce("published", "withdrawn", "latest"),
        source=Coalesce("published__source", "withdrawn__source", "latest__source"),
        draft=Case(When(latest__gt=F("shown"), then="latest__source")),
    )
    for lesson in lessons:
        source, draft = normalise(lesson.source or ""), normalise(lesson.draft or "")
        state.lessons[lesson.pk] = LessonState(
            lesson.path,
            lesson.slug,
            lesson.module_id,
            digest_of(source),
            unpublished=lesson.published_id is None,
            archived=lesson.archived,
            attachments=lesson.attachments,
            source=source,
            draft="" if draft == source else draft,
        )
    for module in course.modules.all():
        title = " ".join(module.title.split())
        state.modules[module.pk] = ModuleState(
            module.path, title, module.unpublished, module.archived
        )
    return state


def read_history(lessons: Iterable[int]) -> dict[str, str]:
    """Every text that these lessons have had, by its digest."""
    sources = Revision.objects.filter(lesson__in=lessons).values_list("source", flat=True)
    return {digest_of(text): text for text in map(normalise, sources.iterator())}


def read_converted(course: Course) -> dict[str, str]:
    """Each imported question bank as Markdown, by the digest of its file."""
    if course.pk is None:
        return {}
    return dict(course.originals.exclude(questions="").values_list("digest", "questions"))
