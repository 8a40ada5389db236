"""A course as the site has it."""

from collections.abc import Iterable

from django.db.models import Case, F, When
from django.db.models.functions import Coalesce

from courses.models import Course, Revision
from formats.folders.config import SETTINGS, plain_number
from formats.folders.course import CourseState, LessonState, ModuleState, digest_of
from markup.source import normalise


def read_site(course: Course) -> CourseState:
    """A lesson's source is what learners see or last saw, and else its latest revision."""
    if course.pk is None:
        return CourseState()
    settings = {name: getattr(course, name) for name in SETTINGS}
    settings["pass_mark"] = plain_number(course.pass_mark)
    settings["title"] = " ".join(course.title.split())
    settings["description"] = normalise(course.description)
    assets = course.assets.filter(removal=None).values_list("path", "digest")
    state = CourseState(settings, assets=dict(assets))
    lessons = course.lessons.in_order().annotate(
        shown=Coalesce("published", "withdrawn", "latest"),
        source=Coalesce("published__source", "withdrawn__source", "latest__source"),
        draft=Case(When(latest__gt=F("shown"), then="latest__source")),
    )
    for row in lessons:
        source, draft = normalise(row.source or ""), normalise(row.draft or "")
        state.lessons[row.pk] = LessonState(
            row.path,
            row.slug,
            row.module_id,
            source,
            unpublished=row.published_id is None,
            archived=row.archived,
            attachments=row.attachments,
            draft="" if draft == source else draft,
        )
    for x in course.modules.all():
        title = " ".join(x.title.split())
        state.modules[x.pk] = ModuleState(x.path, title, x.unpublished, x.archived)
    return state


def read_history(lessons: Iterable[int]) -> dict[str, str]:
    """Every text that these lessons have had, oldest first, by its digest."""
    revisions = Revision.objects.filter(lesson__in=lessons).order_by("pk")
    texts = map(normalise, revisions.values_list("source", flat=True).iterator())
    return {digest_of(text): text for text in texts}


def read_banks(course: Course) -> dict[str, str]:
    """Each imported question bank as Markdown, by the digest of its file."""
    return dict(course.originals.exclude(questions="").values_list("digest", "questions"))
