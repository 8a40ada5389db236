"""Which state a copy of a course's files started from.

Each export and each import leaves a `Baseline`. Files start from the latest one of their name
whose edits they hold. Where they may have taken an edit back on purpose, someone is asked.
"""

from dataclasses import replace

from django.db.models import F
from django.utils import timezone

from accounts.models import User
from authoring.editing.differences import merge_texts
from authoring.models import Baseline
from authoring.sync.matching import identify, identify_single
from authoring.sync.provenance import Descent, Provenance
from authoring.sync.site import read_history, read_site
from courses.models import Course
from formats.folders.config import DEFAULTS
from formats.folders.course import CourseState, Folder, differing, digest_of
from markup.front import read_front_matter

Changes = dict[str, tuple[str, str]]  # each file and setting that differs, with both values


class Copy:
    """Files that are being imported. `files`, `base` and `site` have the same ids."""

    def __init__(self, course: Course, folder: Folder, author: User | None, bundled: bool) -> None:
        self.course, self.folder, self.author = course, folder, author
        self.site = read_site(course)
        rows = Baseline.objects.filter(course=course.pk)
        self.rows = rows.order_by(F("imported_at").desc(nulls_last=True), "-pk")
        self.row = Baseline(course=course, sender=f"user {author.pk}" if author else "command")
        singles = rows.filter(name=Baseline.SINGLE, sender=self.row.sender).first()
        self.singles = self._read(singles)
        self.descent = Descent.UNKNOWN
        self.undone: list[str] = []  # what earlier imports would lose, if this is a second copy
        self.provenance = Provenance(folder, None if bundled else folder.tree.location)
        if folder.tree.single:
            self.row.name, self.row.former = Baseline.SINGLE, singles.former if singles else {}
            self.files = identify_single(folder, self.site, self.singles)
            self.related = not self.files.lessons.keys().isdisjoint(self.site.lessons)
            self.base = self._base_of_single()
            return
        if bundled:
            self.row.name, self.row.sender = Baseline.BUNDLED, ""
        elif folder.config.exported and rows.filter(name=folder.config.exported).exists():
            if not self.provenance.files:  # Co-authors' zips are often saved under one name.
                self.provenance = Provenance(folder, None)
            self.row.name, self.row.place = folder.config.exported, self.provenance.place
        self.base = self._base_of_folder()
        self.files, self.related = identify(folder.state, self.site, self.base)
        for key in self.singles.lessons.keys() & self.files.lessons.keys():
            self.base.lessons.setdefault(key, self.singles.lessons[key])

    def is_news(self) -> bool:
        return (self.base.as_data(), self.base.files) != (self.files.as_data(), self.files.files)

    def record(self, modules: dict[int, int], lessons: dict[int, int]) -> None:
        """Keep what the files hold, for their next import. New rows have got these ids."""
        row, state = self.row, self.files.rekeyed(modules, lessons)
        if row.name == Baseline.SINGLE:
            state.modules, state.lessons = {}, self.singles.lessons | state.lessons
            state.assets = self.singles.assets | state.assets
            state.files = self.singles.files | state.files
        row.state, row.files, row.imported_at = state.as_data(), state.files, timezone.now()
        row.provenance = self.provenance.note(self.base.files)
        self.rows.filter(name=row.name, sender=row.sender, place=row.place).delete()
        row.save()

    def _read(self, row: Baseline | None) -> CourseState:
        if row is None:
            return CourseState()
        lessons = [*self.site.lessons.values(), *self.folder.state.lessons.values()]
        texts = {digest_of(lesson.source): lesson.source for lesson in lessons}
        changed = [key for key, lesson in row.state["lessons"] if lesson["digest"] not in texts]
        return row.read(texts | read_history(changed))

    def _candidates(self) -> list[Baseline]:
        """The baselines of the files' name, the likeliest first."""
        rows = self.rows.filter(name=self.row.name)
        if self.row.name in Baseline.UNMARKED:
            # Each kind starts from the other, and then goes its own way: upgrades undo no import.
            return list(rows or self.rows.filter(name__in=Baseline.UNMARKED))
        rows = rows.filter(sender__in=[self.row.sender, ""])  # An export's own has no sender.
        certain = [row for row in rows if self.provenance.descent(row) is Descent.CERTAIN]
        return certain or [row for row in rows if self._is_own(row)] or list(rows)

    def _is_own(self, row: Baseline) -> bool:
        """Whether it may be of this very copy. Two uploads of one export are taken for two."""
        is_upload = not self.row.place and self.row.name not in Baseline.UNMARKED
        return not is_upload and (row.sender, row.place) == (self.row.sender, self.row.place)

    def _base_of_folder(self) -> CourseState:
        rows, base = self._candidates(), CourseState()
        for row in rows:
            base, self.descent = self._read(row), self.provenance.descent(row)
            self._add_pulled(base, row, rows)
            changes = _changes(base, self.folder.state)
            lacked, reworked = self._doubts(row, base, changes)
            self.row.former = row.former | _replaced(row, changes)
            if self._is_own(row) or row is rows[-1]:
                self.undone = sorted(lacked | reworked)
                break
            keys = {x.path: key for key, x in base.lessons.items() if not x.archived}
            if not lacked and reworked <= keys.keys():
                # These may be someone else's edits of the same lines, so they have to clash.
                for path in reworked:
                    first = read_history([keys[path]]).get(row.former[path][0], "")
                    base.lessons[keys[path]] = replace(base.lessons[keys[path]], source=first)
                break
        return base

    def _add_pulled(self, base: CourseState, row: Baseline, others: list[Baseline]) -> None:
        """Git may have merged other copies' lessons into these files since `row`."""
        for other in reversed(others):
            paths = other.former.keys() - row.former.keys()
            if paths and self.provenance.descent(other) is Descent.CERTAIN:
                pulled = self._read(other)
                base.lessons |= {key: x for key, x in pulled.lessons.items() if x.path in paths}
                for key, module in pulled.modules.items():
                    base.modules.setdefault(key, module)

    def _doubts(
        self, row: Baseline, base: CourseState, changes: Changes
    ) -> tuple[set[str], set[str]]:
        """Where the files lack an edit of the imports up to `row`, and where they redo one."""
        doubted = set() if self.descent is Descent.CERTAIN else changes.keys() & row.former.keys()
        if self.descent is Descent.BEHIND:
            return doubted | {name for name, (then, _) in changes.items() if then}, set()
        texts = read_history(key for key, x in base.lessons.items() if x.path in doubted)
        texts |= {digest_of(x.source): x.source for x in self.folder.state.lessons.values()}
        lacked, reworked = set(), set()
        for name in doubted:
            then, now = (texts.get(value, value) for value in changes[name])
            for former in row.former[name]:
                merged = merge_texts(texts.get(former, former), then, now)
                if merged.files != now:
                    lacked.add(name)
                elif merged.both != now and self.descent is not Descent.LIKELY:
                    reworked.add(name)
        return lacked, reworked

    def _base_of_single(self) -> CourseState:
        """One file says what its lesson's text is and that the lesson is wanted, and no more."""
        base = CourseState()
        for key in self.files.lessons.keys() & self.site.lessons.keys():
            lesson, (row, start) = self.files.lessons[key], self._nearest(key)
            source = start.lessons[key].source if key in start.lessons else ""
            # An outline or a book's contents may hide it too, and one file cannot undo that.
            lesson = replace(lesson, source=source, unpublished=read_front_matter(source).draft)
            base.lessons[key] = replace(lesson, archived=self.site.lessons[key].archived)
            for path in start.assets.keys() & self.files.assets.keys():
                base.assets[path] = start.assets[path]
            sent = {lesson.path, *self.files.assets}
            changes = {x: both for x, both in _changes(start, self.files).items() if x in sent}
            self.descent = Descent.LIKELY if row.sender == self.row.sender else Descent.UNKNOWN
            lacked, reworked = self._doubts(row, start, changes)
            self.undone += sorted(lacked | reworked)
            self.row.former |= _replaced(row, changes)
        return base

    def _nearest(self, key: int) -> tuple[Baseline, CourseState]:
        """The baseline with the nearest text. The sender's latest wins a tie, else the oldest."""
        history, lines = read_history([key]), set(self.files.lessons[key].source.split("\n"))
        ranked = {}
        for age, row in enumerate(self.rows.iterator()):
            state = row.read(history)
            if key in state.lessons and (text := state.lessons[key].source):
                others = set(text.split("\n"))
                # Whoever sends an earlier text again means to go back to it, so 0 is no nearer.
                distance = max(len(lines - others), len(others - lines), 1)
                # The command may bring the exports of several people.
                is_personal = self.author or row.name in (Baseline.PLAIN, Baseline.SINGLE)
                is_own = is_personal and row.sender == self.row.sender
                ranked[distance, not is_own, age if is_own else -age] = row, state
        return ranked[min(ranked)] if ranked else (Baseline(), CourseState())


def _replaced(row: Baseline, changes: Changes) -> dict[str, list[str]]:
    return {name: [*row.former.get(name, []), then] for name, (then, _) in changes.items()}


def _changes(old: CourseState, new: CourseState) -> Changes:
    """What is missing is "". Files that state no title or access leave those as they were."""
    new = replace(new, settings=old.settings | DEFAULTS | new.settings)
    then, now = _contents(old), _contents(new)
    return {name: (then.get(name, ""), now.get(name, "")) for name in differing(then, now)}


def _contents(state: CourseState) -> dict[str, str]:
    settings = {f"the course's {name}": str(x) for name, x in (DEFAULTS | state.settings).items()}
    description = {"README.md": settings.pop("the course's description")}
    lessons = {x.path: digest_of(x.source) for x in state.lessons.values() if not x.archived}
    return settings | state.files | description | lessons
