"""Which state a set of files started from.

An export names its state, and files that name none follow the last such files. People go on
editing a copy after they import it, so what each copy held at its last import is kept too.
"""

from collections import Counter
from dataclasses import replace

from django.db.models import F, QuerySet

from accounts.models import User
from authoring.models import Baseline
from authoring.sync.site import read_history
from authoring.sync.texts import merge_texts
from courses.models import Course
from formats.folders.folder import Folder
from formats.folders.state import CourseState, digest_of


class Baselines:
    """A course's baselines, as seen from one set of files. `own` is where those are recorded."""

    def __init__(
        self, course: Course, site: CourseState, folder: Folder, author: User | None, bundled: bool
    ) -> None:
        self.site, self.folder = site, folder
        rows = course.baselines.all() if course.pk else Baseline.objects.none()
        self.rows = rows.order_by(F("imported_at").desc(nulls_last=True), "-pk")
        self.own = Baseline(
            name=Baseline.PLAIN, sender=f"user {author.pk}" if author else "command"
        )
        if bundled:
            self.own = Baseline(name=Baseline.BUNDLED)
        elif folder.single:
            self.own.name = Baseline.SINGLE
        elif folder.mark and self.rows.filter(name=folder.mark).exists():
            self.own.name = folder.mark
            self.own.place = digest_of(bytes(folder.location)) if folder.location else ""

    def of_folder(self) -> CourseState:
        named = self.rows.filter(name=self.own.name)
        if self.own.name not in (Baseline.PLAIN, Baseline.BUNDLED):
            return self._of_export(named)
        # Each starts from the other, and then goes its own way: an upgrade undoes no import.
        rows = list(named) or list(self.rows.filter(name__in=[Baseline.PLAIN, Baseline.BUNDLED]))
        last = self._state(rows[0] if rows else None)
        if len(rows) < 2 or rows[0].sender == self.own.sender:
            return last
        # Someone else sent the last one, and these files may never have had what it brought.
        older = self._state(next((x for x in rows if x.sender == self.own.sender), rows[1]))
        return last if _continues(self.folder.state, last, older) else older

    def _of_export(self, named: QuerySet[Baseline]) -> CourseState:
        exported = self._state(named.filter(sender="").first())
        is_directory = self.folder.location and self.folder.location.is_dir()
        for row in named.filter(sender=self.own.sender):
            earlier = self._state(row)
            if is_directory and row.place == self.own.place:
                return earlier
            if is_directory and _continues(self.folder.state, earlier, exported):
                return earlier
            if not is_directory and (base := _surely_shared(self.folder.state, earlier, exported)):
                return base
        return exported

    def of_singles(self) -> CourseState:
        """The lessons that this person has imported one at a time."""
        return self._state(self.rows.filter(name=Baseline.SINGLE, sender=self.own.sender).first())

    def of_lesson(self, key: int, source: str) -> CourseState:
        """One file names no export, so it is taken to start from the nearest text that files had.

        Of two that are as near, the sender's latest counts, and else the oldest.
        """
        history, lines = read_history([key]), set(source.split("\n"))
        nearest, least = CourseState(), None
        for age, row in enumerate(self.rows.iterator()):
            state = row.read()
            if key not in state.lessons or state.lessons[key].digest not in history:
                continue
            lesson = replace(state.lessons[key], source=history[state.lessons[key].digest])
            others = set(lesson.source.split("\n"))
            # Whoever sends an earlier text again means to go back to it.
            distance = max(len(lines - others), len(others - lines), 1)
            is_own = row.sender == self.own.sender and not row.place
            rank = (distance, 0, age) if is_own else (distance, 1, -age)
            if least is None or rank < least:
                nearest, least = CourseState(lessons={key: lesson}, assets=state.assets), rank
        return nearest

    def _state(self, row: Baseline | None) -> CourseState:
        """A baseline holds digests. The texts come from the lessons' history."""
        state = row.read() if row else CourseState()
        texts = {lesson.digest: lesson.source for lesson in self.site.lessons.values()}
        texts |= read_history([key for key, x in state.lessons.items() if x.digest not in texts])
        for key, lesson in state.lessons.items():
            state.lessons[key] = replace(lesson, source=texts.get(lesson.digest, ""))
        return state


def _continues(files: CourseState, earlier: CourseState, exported: CourseState) -> bool:
    """Whether files are a later state of an imported copy, and not a second copy of its export.

    A second copy lacks what the first one changed. In doubt the answer is no, which undoes nothing.
    """
    found = Counter(_fates(files, earlier, exported).values())
    return not found["lacking"] and found["held"] > found["reworked"]


def _surely_shared(
    files: CourseState, earlier: CourseState, exported: CourseState
) -> CourseState | None:
    """As much of an earlier zip as this one is seen to hold, or None for a second copy.

    A reworked line may be someone else's edit of the same line, so its lesson starts from the
    export, and the sender is asked.
    """
    fates = _fates(files, earlier, exported)
    lessons = dict(earlier.lessons)
    for key, lesson in earlier.lessons.items():
        if not lesson.archived and fates.get(lesson.path) == "reworked":
            start = exported.lessons.get(key) or replace(lesson, source="", digest="")
            lessons[key] = replace(lesson, source=start.source, digest=start.digest)
            del fates[lesson.path]
    return replace(earlier, lessons=lessons) if set(fates.values()) == {"held"} else None


def _fates(files: CourseState, earlier: CourseState, exported: CourseState) -> dict[str, str]:
    """For each file that `earlier` changed: is that change held, lacking or reworked in `files`?"""
    before, then, now = _contents(exported), _contents(earlier), _contents(files)
    fates = {}
    for path in before | then:
        if before.get(path) != then.get(path):
            merged = merge_texts(before.get(path, ""), then.get(path, ""), now.get(path, ""))
            if merged.clashed:
                fates[path] = "reworked"
            else:
                fates[path] = "held" if merged.text == now.get(path, "") else "lacking"
    return fates


def _contents(state: CourseState) -> dict[str, str]:
    return state.files | {x.path: x.source for x in state.lessons.values() if not x.archived}
