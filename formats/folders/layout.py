"""Which files are lessons, in which modules and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from formats.folders.config import Entry, Group
from formats.folders.names import BANK, NUMBER, home_of, is_index, natural_key, title_from
from formats.tools.navigation import Item, Navigation
from markup.front import split_front_matter
from markup.source import normalise

HANDOUT_FOLDERS = ("outputs/", "handouts/", "attachments/", "downloads/")
TITLE = re.compile(r"\s*+#{1,6}[ \t]++(.+?)[ \t#]*(?:\n|\Z)|\s*+(.+)\n=+[ \t]*(?:\n|\Z)")


class Layout(NamedTuple):
    lessons: list[str]
    attachments: dict[str, list[str]]  # of each lesson that has a folder to itself
    titles: dict[str, str]  # of each file that only names its folder


def split_title(text: str) -> tuple[str, str]:
    """A file's title, from its front matter or its opening heading, and what follows."""
    head = split_front_matter(text)
    found = TITLE.match(head.body[:1000])
    heading = plain_title(found[1] or found[2]) if found else ""
    return head.front.title or heading, head.body[found.end() if found else 0 :].strip()


def find_title(text: str) -> str:
    """As `split_title`, but a banner or a row of badges may come before the heading."""
    found = re.search(r"(?m)^# (.+)|<h1[^>]*>(.+)", text[:3000].partition("```")[0])
    return split_title(text)[0] or (plain_title(found[1] or found[2]) if found else "")


def plain_title(markdown: str) -> str:
    text = re.sub(r"!\[[^\]]*\]\([^)]*\)|<[^>]*>|\{#[^}]*\}|\]\([^)]*\)|[*`\[]", "", markdown[:999])
    return " ".join(normalise(text).split())[:200].strip()


def folders_above(path: str) -> Iterator[str]:
    while path:
        yield (path := dirname(path))


def banks_of(lessons: Collection[str], paths: Collection[str]) -> dict[str, str]:
    """Each lesson's bank: name.quiz.json, or the quiz.json of a folder that it stands for."""
    banks = {path.lower(): path for path in paths if path.lower().endswith(BANK)}
    neighbours = Counter(map(home_of, lessons))
    found = {}
    for lesson in lessons:
        names = [f"{splitext(lesson)[0]}.{BANK}"]
        if is_index(lesson) or neighbours[home_of(lesson)] == 1:
            names += [join(home_of(lesson), BANK), join(dirname(lesson), BANK)]
        if name := next((name.lower() for name in names if name.lower() in banks), None):
            found[lesson] = banks.pop(name)
    return found


def find_layout(
    texts: dict[str, str], others: Collection[str], listed: set[str], outlined: set[str]
) -> Layout:
    """Sort Markdown `texts` into lessons, handouts and titles.

    What is `listed` is no handout, and what is `outlined` is a lesson even if it has only a title.
    """
    indexes = sorted(filter(is_index, texts), key=natural_key)
    quizzed = banks_of(indexes, others)
    titles = {}
    for index in indexes:
        title, rest = split_title(texts[index])
        if title and not rest and home_of(index) and index not in quizzed and index not in outlined:
            titles[index] = title

    below = defaultdict(list)
    for path in [*texts, *others]:
        for folder in folders_above(path):
            below[folder].append(path)
    attachments, no_lessons = {}, set(titles)
    for index in indexes:
        if index in no_lessons:
            continue
        home = home_of(index)
        name = {path: path.removeprefix(home).lstrip("/") for path in below[home] if path != index}
        handouts = {path for path in name if name[path].lower().startswith(HANDOUT_FOLDERS)}
        pages = {path for path in name if path in texts} - handouts
        # A quiz, or a name such as docs/en.md, shows a folder with other pages to be one lesson.
        seems_one_lesson = not pages or index in quizzed or dirname(index) != home
        has_lessons = any(NUMBER.match(name[x]) or x in quizzed or x in listed for x in pages)
        if seems_one_lesson and not has_lessons:
            handouts |= {path for path in pages if "/" not in name[path]}
            attachments[index] = sorted(handouts - listed - no_lessons, key=natural_key)
            no_lessons.update(pages, attachments[index])
    lessons = sorted(texts.keys() - no_lessons, key=lambda path: (natural_key(path), path))
    return Layout(lessons, attachments, titles)


def arrange(layout: Layout, navigation: Navigation, outline: list[Group] | None) -> list[Group]:
    """Modules as the outline gives them, else as the navigation does, else as the folders do."""
    root = navigation.root.rstrip("/")
    titles = {home_of(path): title for path, title in layout.titles.items()}

    def folder_of(path: str) -> str:
        folder = dirname(home_of(path)) if path in layout.attachments else home_of(path)
        return folder if len(folder) > len(root) else root

    def new_group(folder: str, section: str = "") -> Group:
        levels = [level for level in [folder, *folders_above(folder)] if len(level) > len(root)]
        names = [titles.get(level) or title_from(basename(level)) for level in reversed(levels)]
        return Group(plain_title(section) or titles.get(folder) or " / ".join(names)[:200], folder)

    unplaced = dict.fromkeys(layout.lessons, True)
    if outline is not None:
        for group in outline:
            group.lessons = [entry for entry in group.lessons if unplaced.pop(entry.file, False)]
        for path in unplaced:
            _place(path, outline, new_group(folder_of(path)))
        return outline

    items = [item for item in navigation.items if unplaced.pop(item.path, False)]
    items += [Item(path, 0) for path in unplaced]
    groups = []
    named: dict[str, Group] = {}
    for _, run in groupby(items, lambda item: item.section or [folder_of(item.path)]):
        first, *rest = run
        group = new_group(folder_of(first.path), first.section)
        # Pages that a book leaves out need no second module of the same name.
        is_left_out = navigation.closed and first.path in unplaced
        if is_left_out and group.title and group.title in named:
            group = named[group.title]
        else:
            groups.append(group)
            named[group.title] = group
        group.lessons += [Entry(item.path) for item in [first, *rest]]
    used = {folder for path in layout.lessons for folder in folders_above(path)}
    for folder in [] if navigation.items else sorted(titles.keys() - used, key=natural_key):
        key = natural_key(f"{folder}/README.md")
        firsts = (g.lessons[0].file if g.lessons else f"{g.folder}/README.md" for g in groups)
        groups.insert(len([x for x in firsts if natural_key(x) < key]), new_group(folder))
    return groups


def _place(path: str, outline: list[Group], fresh: Group) -> None:
    """A file that the outline does not list joins its folder's module, where its name puts it."""
    group = next((group for group in outline if group.folder == fresh.folder), fresh)
    if group is fresh:
        outline.append(fresh)
    key = natural_key(path)
    earlier = [n for n, entry in enumerate(group.lessons, 1) if natural_key(entry.file) < key]
    group.lessons.insert(max(earlier, default=0), Entry(path))
