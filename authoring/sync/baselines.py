"""Which state a copy of a course's files started from.

An export names its state, and files that name none follow the last such files. People go on
editing a copy after they import it, so what each copy held at its last import is kept too.
"""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

from django.db.models import F
from django.utils import timezone

from accounts.models import User
from authoring.editing.differences import merge_texts
from authoring.models import Baseline
from authoring.sync.matching import identify, identify_single
from authoring.sync.site import read_history, read_site
from courses.models import Course
from formats.folders.config import DEFAULTS
from formats.folders.course import CourseState, Folder, digest_of
from markup.front import read_front_matter


class Copy:
    """Files that are being imported. `files`, `base` and `site` have the same ids."""

    def __init__(self, course: Course, folder: Folder, author: User | None, bundled: bool) -> None:
        self.course, self.folder, self.author = course, folder, author
        self.site = read_site(course)
        rows = Baseline.objects.filter(course=course.pk)
        self.rows = rows.order_by(F("imported_at").desc(nulls_last=True), "-pk")
        self.name, self.sender = Baseline.PLAIN, f"user {author.pk}" if author else "command"
        self.place = digest_of(bytes(folder.tree.location)) if folder.tree.location else ""
        self.is_export = bool(folder.config.exported and rows.filter(name=folder.config.exported))
        self.singles = self._read(rows.filter(name=Baseline.SINGLE, sender=self.sender).first())
        if folder.tree.single:
            self.name, self.place = Baseline.SINGLE, ""
            self.files = identify_single(folder, self.site, self.singles)
            self.related = not self.files.lessons.keys().isdisjoint(self.site.lessons)
            self.base = self._base_of_single()
            return
        if bundled:
            self.name, self.sender, self.is_export = Baseline.BUNDLED, "", False
        elif self.is_export:
            self.name = folder.config.exported
        self.base = self._base_of_export() if self.is_export else self._base_of_unmarked()
        self.files, self.related = identify(folder.state, self.site, self.base)
        for key in self.singles.lessons.keys() & self.files.lessons.keys():
            self.base.lessons.setdefault(key, self.singles.lessons[key])

    def is_known(self) -> bool:
        """Whether these files lie where a copy did at its last import."""
        return bool(self.place) and self.rows.filter(place=self.place).exists()

    def is_news(self) -> bool:
        return (self.base.as_data(), self.base.files) != (self.files.as_data(), self.files.files)

    def revised(self) -> set[str]:
        """What unmarked imports have replaced or hidden, which no revision tells."""
        lists = self.rows.filter(name=Baseline.PLAIN).values_list("state__revised", flat=True)
        return {name for names in lists for name in names or []}

    def may_be_outdated(self, key: int) -> bool:
        """Whether a lesson's file may as well stem from an older text as from its base."""
        base, source = self.base.lessons[key].source, self.files.lessons[key].source
        older = takewhile(lambda text: text != base, read_history([key]).values())
        return any(_distance(source, text) <= _distance(source, base) for text in older)

    def record(self, modules: dict[int, int], lessons: dict[int, int]) -> None:
        """Keep what the files hold, for their next import. New rows have got these ids."""
        state = self.files.rekeyed(modules, lessons)
        if self.name == Baseline.SINGLE:
            state.modules, state.lessons = {}, self.singles.lessons | state.lessons
            state.assets = self.singles.assets | state.assets
            state.files = self.singles.files | state.files
        row = Baseline(name=self.name, sender=self.sender, place=self.place, files=state.files)
        row.course, row.state, row.imported_at = self.course, state.as_data(), timezone.now()
        if self.name == Baseline.PLAIN and self.base.settings:
            hidden = {self.base.lessons[key].path for key in self.base.live() - self.files.live()}
            revised = self.revised() | changed_values(self.base, self.files) | hidden
            row.state["revised"] = sorted(revised)
        # Only an export has several copies for one sender.
        earlier = self.rows.filter(name=self.name, sender=self.sender)
        (earlier.filter(place=self.place) if self.is_export else earlier).delete()
        row.save()

    def _read(self, row: Baseline | None) -> CourseState:
        if row is None:
            return CourseState()
        lessons = [*self.site.lessons.values(), *self.folder.state.lessons.values()]
        texts = {digest_of(lesson.source): lesson.source for lesson in lessons}
        changed = [key for key, lesson in row.state["lessons"] if lesson["digest"] not in texts]
        return row.read(texts | read_history(changed))

    def _base_of_unmarked(self) -> CourseState:
        # Each kind starts from the other, and then goes its own way: an upgrade undoes no import.
        either = self.rows.filter(name__in=[Baseline.PLAIN, Baseline.BUNDLED])
        rows = list(self.rows.filter(name=self.name) or either)
        last = self._read(rows[0] if rows else None)
        if len(rows) < 2 or rows[0].sender == self.sender:
            return last
        # Someone else sent the last one, and these files may never have had what it brought.
        older = self._read(next((row for row in rows if row.sender == self.sender), rows[1]))
        return _shared_part(self.folder.state, last, older, trusted=True) or older

    def _base_of_export(self) -> CourseState:
        exported = self._read(self.rows.filter(name=self.name, sender="").first())
        is_directory = bool(self.folder.tree.location and self.folder.tree.location.is_dir())
        for row in self.rows.filter(name=self.name, sender=self.sender):
            if is_directory and row.place == self.place:
                return self._read(row)
            if base := _shared_part(self.folder.state, self._read(row), exported, is_directory):
                return base
        return exported

    def _base_of_single(self) -> CourseState:
        """One file says what its lesson's text is and that the lesson is wanted, and no more."""
        base = CourseState()
        for key in self.files.lessons.keys() & self.site.lessons.keys():
            lesson, start = self.files.lessons[key], self._nearest(key)
            source = start.lessons[key].source if key in start.lessons else ""
            # An outline or a book's contents may hide it too, and one file cannot undo that.
            lesson = replace(lesson, source=source, unpublished=read_front_matter(source).draft)
            base.lessons[key] = replace(lesson, archived=self.site.lessons[key].archived)
            base.assets |= {
                path: x for path, x in start.assets.items() if path in self.files.assets
            }
        return base

    def _nearest(self, key: int) -> CourseState:
        """The baseline with the nearest text. The sender's latest wins a tie, else the oldest."""
        history, source = read_history([key]), self.files.lessons[key].source
        ranked = {}
        for age, row in enumerate(self.rows.iterator()):
            state = row.read(history)
            if key in state.lessons and (text := state.lessons[key].source):
                is_own = row.sender == self.sender and (row.name == Baseline.PLAIN or not row.place)
                # Whoever sends an earlier text again means to go back to it, so 0 is no nearer.
                distance = max(_distance(source, text), 1)
                ranked[distance, not is_own, age if is_own else -age] = state
        return ranked[min(ranked)] if ranked else CourseState()


def changed_values(old: CourseState, new: CourseState) -> set[str]:
    """Each setting that differs, and each image or other file that `new` replaces."""
    before, after = DEFAULTS | old.settings, DEFAULTS | new.settings
    settings = {f"the course's {name}" for name in before if before[name] != after.get(name)}
    return settings | {path for path, x in new.assets.items() if old.assets.get(path, x) != x}


def _distance(one: str, other: str) -> int:
    lines, others = set(one.split("\n")), set(other.split("\n"))
    return max(len(lines - others), len(others - lines))


def _shared_part(
    files: CourseState, earlier: CourseState, start: CourseState, trusted: bool
) -> CourseState | None:
    """As much of an `earlier` import as the files hold, or None for a second copy of `start`.

    A reworked line may be someone else's edit of the same line. So its lesson goes back to the
    start and clashes, unless the files are `trusted` and hold most edits as they were.
    """
    before, then, now = (_contents(state) for state in (start, earlier, files))
    fates = {}
    for path in before | then:
        if before.get(path) != then.get(path):
            merged = merge_texts(before.get(path, ""), then.get(path, ""), now.get(path, ""))
            if not merged.clashes and merged.both != now.get(path, ""):
                return None
            fates[path] = "reworked" if merged.clashes else "held"
    count = Counter(fates.values())
    if trusted and count["held"] > count["reworked"]:
        return earlier
    lessons = dict(earlier.lessons)
    for key, lesson in earlier.lessons.items():
        if not lesson.archived and fates.get(lesson.path) == "reworked":
            source = start.lessons[key].source if key in start.lessons else ""
            lessons[key] = replace(lesson, source=source)
            del fates[lesson.path]
    return replace(earlier, lessons=lessons) if set(fates.values()) == {"held"} else None


def _contents(state: CourseState) -> dict[str, str]:
    return state.files | {x.path: x.source for x in state.lessons.values() if not x.archived}
