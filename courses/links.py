"""Where a relative link or image in a course's Markdown leads."""

from functools import cached_property

from django.urls import reverse

from courses.models import Course
from formats.paths import INDEX_FILES, lesson_files, path_of
from markup.document import Target


def file_url(course: Course, path: str) -> str:
    return reverse("learning:file", args=[course.slug, path])


class CourseFiles:
    """The paths of one course's lessons and assets. Make a new one after adding either."""

    def __init__(self, course: Course) -> None:
        self.course = course

    @cached_property
    def slugs(self) -> dict[str, str]:
        return dict(self.course.lessons.order_by("-archived").values_list("path", "slug"))

    @cached_property
    def sizes(self) -> dict[str, tuple[int | None, int | None]]:
        rows = self.course.assets.values_list("path", "width", "height")
        return {path: (width, height) for path, width, height in rows}

    def page_url(self, path: str) -> str | None:
        for name in lesson_files(path):
            if name in self.slugs:
                return reverse("learning:lesson", args=[self.course.slug, self.slugs[name]])
        return self.course.get_absolute_url() if path in (".", *INDEX_FILES) else None

    def resolve(self, origin: str, target: str) -> Target | None:
        path = path_of(target, origin)
        if path is None or path.split("/")[0] == "..":
            return None
        # An unknown path gets an address that is looked up when it is followed,
        # so that a link starts to work as soon as its lesson or image arrives.
        url = self.page_url(path) or file_url(self.course, path)
        _, mark, fragment = target.partition("#")
        return Target(url + mark + fragment, *self.sizes.get(path, (None, None)))
