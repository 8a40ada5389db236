"""What the import form does with an upload, in a request or in a job."""

from collections.abc import Callable, Mapping

from django.core.cache import cache
from django.template.loader import render_to_string

from accounts.models import User
from authoring.editing.differences import compare
from authoring.importing import import_course
from authoring.publishing import Progress, unwatched
from authoring.sync.merging import Side
from authoring.sync.report import Report
from courses.models import Course, Role
from formats.folders.course import digest_of
from formats.folders.findings import FileError
from formats.folders.names import is_markdown
from formats.folders.tree import read_upload
from formats.paths import could_be_bank

SIDES: dict[str, Side] = {"files": "files", "site": "site", "both": "both"}
# An upload within both limits is imported in a second or two.
LITTLE_TEXT, LITTLE_IN_ALL = 200_000, 10_000_000
DAY = 24 * 60 * 60


class Upload:
    """`form` is the posted fields. The file is not kept after a check: it is sent again."""

    def __init__(self, name: str, data: bytes, form: Mapping[str, str]) -> None:
        self.tree = read_upload(name, data)
        self.dry_run, self.agreed = "import" not in form, form.get("agreed")
        # What was chosen or agreed to for one file does not hold for another.
        self.prefix = f"{digest_of(data)[:16]}:"
        self.page = form.get("page", "")
        self.sides = {
            key.removeprefix(self.prefix): SIDES[side]
            for key, side in form.items()
            if key.startswith(self.prefix) and side in SIDES
        }

    @property
    def is_long(self) -> bool:
        sizes = self.tree.sizes
        texts = [sizes[path] for path in sizes if is_markdown(path) or could_be_bank(path)]
        return len(texts) > 50 or sum(texts) > LITTLE_TEXT or sum(sizes.values()) > LITTLE_IN_ALL

    def bring_in(
        self,
        course: Course | None,
        author: User | None,
        progress: Progress = unwatched,
        seal: Callable[[Report], object] = lambda report: None,
    ) -> str:
        """Return the report's HTML. Without a course, the upload makes a new one, once."""
        made = f"imported:{digest_of(self.prefix + self.page)}"
        if course is None and self.page:  # The reply to an earlier press may have been lost.
            own = Course.objects.filter(roles__user=author, roles__kind=Role.Kind.AUTHOR)
            course = own.filter(pk=cache.get(made)).first()

        def remember_and_seal(report: Report) -> None:
            cache.set(made, report.course.pk, timeout=DAY)
            seal(report)

        try:
            report = import_course(
                self.tree,
                course.slug if course else None,
                new=course is None,
                prefer=self.sides,
                consent=lambda report: self.agreed == self._agreement(report.losses),
                dry_run=self.dry_run,
                author=author,
                progress=progress,
                seal=remember_and_seal,
            )
        except FileError as error:
            return unreadable_report(str(error))
        return self.html(report)

    def html(self, report: Report) -> str:
        clashes = [(clash, clash.texts and compare(*clash.texts)) for clash in report.clashes]
        context = {"report": report, "clashes": clashes, "dry_run": self.dry_run}
        if self.dry_run or not report.ok:
            agreement = self._agreement(report.losses)
            context |= {"prefix": self.prefix, "sides": self.sides, "agreement": agreement}
        return render_to_string("authoring/import_report.html", context)

    def _agreement(self, losses: list[str]) -> str:
        return digest_of("\n".join([self.prefix, *losses]))


def unreadable_report(reason: str) -> str:
    """The report's HTML for an upload that cannot be read at all."""
    return render_to_string("authoring/import_report.html", {"unreadable": reason})
