"""Working out all that an import would do. It reads the database, and writes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from accounts.models import User
from authoring.models import Baseline
from authoring.sync.baselines import Baselines
from authoring.sync.matching import identify
from authoring.sync.merging import Merge, Preference
from authoring.sync.removals import assets_of_history, keep_shown_assets
from authoring.sync.rendering import Progress, Renderings, render_changes
from authoring.sync.single import base_of_single, identify_single
from authoring.sync.site import read_history, read_site
from courses.models import Course, OldAddress
from formats.folders.findings import Finding
from formats.folders.folder import Folder
from formats.folders.state import CourseState


@dataclass
class Plan:
    """Everything that `storing.store_plan` writes, parsed and rendered."""

    course: Course
    folder: Folder
    merge: Merge
    related: bool  # whether the files are recognisably of this course
    baseline: Baseline  # records `recorded`, for the next import of these files
    recorded: CourseState
    renderings: Renderings
    remembered: set[str]  # assets that leave the course, and stay for its old revisions
    undone: list[str]  # the paths of lessons that may come from an outdated copy

    @property
    def is_news(self) -> bool:
        """Whether the files differ from their baseline, even if the site stays as it is."""
        base, files = self.merge.base, self.merge.files
        return (base.as_data(), base.files) != (files.as_data(), files.files)


def plan_import(
    course: Course,
    folder: Folder,
    *,
    access: str | None,
    prefer: Preference,
    author: User | None,
    progress: Progress,
    bundled: bool,
) -> Plan:
    site = read_site(course)
    baselines = Baselines(course, site, folder, author, bundled)
    singles = baselines.of_singles()
    if folder.single:
        files = identify_single(folder, site, singles)
        base = base_of_single(files, site, baselines)
        related = not files.lessons.keys().isdisjoint(site.lessons)
        recorded = CourseState(
            lessons=singles.lessons | files.lessons,
            assets=singles.assets | files.assets,
            files=singles.files | files.files,
        )
    else:
        base = baselines.of_folder()
        files, related = identify(folder.state, site, base)
        for key in singles.lessons.keys() & files.lessons.keys():
            base.lessons.setdefault(key, singles.lessons[key])
        recorded = files
    if access:
        # The option outranks both sides, and stands for the files where they are silent.
        stated = {"access": folder.state.settings.get("access", access)}
        base.settings, files.settings = base.settings | stated, files.settings | stated
    merge = Merge(base, files, site, prefer)
    if access:
        merge.result.settings = merge.result.settings | {"access": access}
    keep_shown_assets(course, folder, merge)
    renderings = render_changes(course, folder, site, merge.result, progress)
    for key, source in merge.history.items():
        renderings.history[key] = renderings.read(source, merge.result.lessons[key].path)
    folder.findings += _taken_addresses(course, site, merge.result)
    # A file that is taken from under a link must stop being served, so it cannot stay.
    remembered = assets_of_history(course, merge) - renderings.linked(merge.result).keys()
    own = baselines.own
    undone = list(_undone(merge)) if own.name == Baseline.PLAIN else []
    return Plan(course, folder, merge, related, own, recorded, renderings, remembered, undone)


def _undone(merge: Merge) -> Iterator[str]:
    """Files that name no export may be an old copy. Their text is then nearest to an old one."""
    for key, site in merge.site.lessons.items():
        base, files = merge.base.lessons.get(key), merge.files.lessons.get(key)
        if base and files and merge.result.lessons[key].digest != site.digest:
            current = [base.source, site.source, site.draft or site.source]
            texts = [*current, *read_history([key]).values()]
            if min(texts, key=partial(_distance, files.source)) not in current:
                yield files.path


def _distance(one: str, other: str) -> int:
    return len(set(one.split("\n")) ^ set(other.split("\n")))


def _taken_addresses(course: Course, site: CourseState, result: CourseState) -> Iterator[Finding]:
    before = {lesson.slug for lesson in site.lessons.values()}
    new = {lesson.slug: key for key, lesson in result.lessons.items() if lesson.slug not in before}
    if not new:
        return
    for old in OldAddress.objects.filter(lesson__in=site.lessons, slug__in=new):
        if new[old.slug] != old.lesson_id:
            other = result.lessons[old.lesson_id].path
            message = f"This takes “{old.slug}”, an old address of {other}. Links now lead here."
            yield Finding(result.lessons[new[old.slug]].path, 0, message, error=False)
