"""What an author can do in the browser, given a course, one of its lessons and a number."""

from hypothesis import strategies as st

from courses.assets import store_asset
from tests.authoring.files.folders import png
from tests.factories import make_lesson, publish


def change(row, **fields):
    type(row).objects.filter(pk=row.pk).update(**fields)


EDITS = {
    "prose": lambda c, x, n: publish(x, x.latest.source.replace("# ", "# New ", 1)),
    "rewrite": lambda c, x, n: publish(x, f"# Only a title {n}\n"),
    "slug": lambda c, x, n: change(x, slug=f"slug-{x.pk}"),
    "reorder": lambda c, x, n: change(x, position=20 + n),
    "move": lambda c, x, n: change(x, module=c.modules.all()[n % c.modules.count()]),
    "unpublish": lambda c, x, n: change(x, published=None),
    "archive": lambda c, x, n: change(x, archived=True),
    "add": lambda c, x, n: make_lesson(c, f"Added {c.lessons.count()}", module=x.module),
    "add module": lambda c, x, n: c.modules.create(title=f"M: {n}", path="drafts", position=n),
    "rename module": lambda c, x, n: change(x.module, title="Renamed" * (n % 2)),
    "move module": lambda c, x, n: change(x.module, position=20 + n),
    "hide module": lambda c, x, n: change(x.module, unpublished=True),
    "archive module": lambda c, x, n: change(x.module, archived=True),
    "settings": lambda c, x, n: change(c, access="public", pass_mark=66.5, topics={"No": n + 1}),
    "describe": lambda c, x, n: change(c, title="Yes", description="# Other\n" * (n % 2)),
    "upload": lambda c, x, n: store_asset(c, ["images/a.png", "files/b.png"][n % 2], png(n + 1)),
}
SITE_EDITS = st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 7)), max_size=6)


def edit_on_site(course, edits):
    for name, number in edits:
        lessons = list(course.lessons.order_by("pk"))
        EDITS[name](course, lessons[number % len(lessons)], number)
