"""From a tree of files to the course that they describe. No lesson is rendered here."""

from posixpath import splitext
from typing import Any

from authoring.banks import read_bank
from authoring.banks.bank import Bank
from authoring.banks.text import escape_text
from authoring.files.config import CONFIG_NAMES, Entry, Group, read_config
from authoring.files.findings import FileError, Finding, read_text
from authoring.files.folder import Folder, Known
from authoring.files.layout import (
    arrange,
    banks_of,
    find_layout,
    find_title,
    plain_title,
)
from authoring.files.names import (
    BANK,
    is_index,
    is_markdown,
    slug_from,
    slugs_of,
    title_from,
    unused,
)
from authoring.files.navigation import Navigation, read_navigation
from authoring.files.selection import PAPERWORK, read_assets, select_files
from authoring.files.state import LessonState, ModuleState, digest_of
from authoring.files.tree import Tree
from markup.front import read_front_matter
from markup.limits import Refusal


def with_questions(text: str, questions: str) -> str:
    return f"{text.rstrip()}\n\n{questions}" if questions else text


def read_folder(tree: Tree, known: Known | None = None) -> Folder:
    """Faults go in `findings`."""
    folder = Folder(tree.name, tree.single, skipped=dict(tree.skipped))
    try:
        (_read_single if tree.single else _read_course)(tree, folder, known or Known())
    except FileError as error:
        folder.findings.append(error.finding)
    folder.state.assets = {path: digest_of(data) for path, data in folder.assets.items()}
    return folder


def _read_course(tree: Tree, folder: Folder, known: Known) -> None:
    if config_path := tree.find(*CONFIG_NAMES):
        folder.config = read_config(config_path, tree.read(config_path))
        folder.findings += folder.config.findings
    config, navigation = folder.config, read_navigation(tree)
    entries = [entry for group in config.outline or [] for entry in group.lessons]
    outlined = {entry.file for entry in entries}
    listed = outlined or {item.path for item in navigation.items}
    readme = tree.find("README.md")
    if readme in outlined or _is_one_lesson(tree):
        readme = ""
    structure = {config_path, readme, *navigation.files} - {"", *outlined}
    folder.originals = {path: tree.read(path) for path in structure}

    paths = [path for path in tree.sizes if path not in structure]
    paths = select_files(tree, paths, navigation.root, listed, folder)
    handouts = {path for entry in entries for path in entry.attachments or []} - listed
    texts = _read_texts(tree, [p for p in paths if is_markdown(p) and p not in handouts], folder)
    layout = find_layout(texts, [path for path in paths if path not in texts], listed, outlined)
    if not layout.lessons and not config_path and not folder.findings:
        message = "There are no lessons here. A lesson is a Markdown file other than README.md."
        raise FileError(tree.name, 0, f"{message} Import a question bank by its own path.")
    _check_listing(folder, navigation, layout.lessons, {*tree.sizes}, config_path)
    folder.banks = banks_of(layout.lessons, paths)
    for path in [*layout.lessons, *layout.titles, *folder.banks.values()]:
        folder.originals[path] = tree.read(path)
    read_assets(tree, paths, folder)
    groups = arrange(layout, navigation, config.outline)
    _add_lessons(folder, groups, texts, layout.attachments, known)

    description = read_text(readme, folder.originals[readme]) if readme else ""
    title = plain_title(navigation.title) or find_title(description)
    stated = {"title": title, "description": description}
    folder.state.settings = {
        key: value for key, value in (stated | config.settings).items() if value != ""
    }
    folder.description_path = readme


def _is_one_lesson(tree: Tree) -> bool:
    """Whether the top README.md is itself the lesson, with its quiz beside it."""
    pages = [path for path in tree.sizes if is_markdown(path) and not PAPERWORK.fullmatch(path)]
    if not tree.find(BANK) or not tree.find("README.md"):
        return False
    layout = find_layout(dict.fromkeys(pages, ""), tree.sizes.keys() - pages, set(), set())
    return len(layout.lessons) == 1


def _read_texts(tree: Tree, paths: list[str], folder: Folder) -> dict[str, str]:
    texts = {}
    for path in paths:
        try:
            texts[path] = read_text(path, tree.read(path))
        except FileError as error:
            folder.findings.append(error.finding)
    return texts


def _check_listing(
    folder: Folder, navigation: Navigation, lessons: list[str], paths: set[str], config_path: str
) -> None:
    if (outline := folder.config.outline) is not None:
        for path in {entry.file for group in outline for entry in group.lessons} - paths:
            folder.warn(config_path, 0, f"The outline lists {path}, but there is no such file.")
        if navigation.items:
            folder.warn(navigation.source, 0, f"The outline in {config_path} overrides this order.")
    elif navigation.items:
        for item in navigation.items:
            if item.path not in paths and is_markdown(item.path):
                folder.warn(navigation.source, item.line, f"There is no file {item.path}.")
        for path in set(lessons) - {item.path for item in navigation.items}:
            folder.warn(path, 0, f"{navigation.source} does not list this lesson. It comes last.")


def _add_lessons(
    folder: Folder,
    groups: list[Group],
    texts: dict[str, str],
    attachments: dict[str, list[str]],
    known: Known,
) -> None:
    entries = [entry for group in groups for entry in group.lessons]
    slugs = slugs_of([entry.file for entry in entries])
    state = folder.state
    taken: set[str] = set()
    for entry in sorted(entries, key=lambda entry: not entry.slug):
        entry.slug = unused(entry.slug or slugs[entry.file], taken)
        taken.add(entry.slug)
    for number, group in enumerate(groups, 1):
        state.modules[-number] = ModuleState(group.folder, group.title, group.unpublished)
        for entry in group.lessons:
            path, source = entry.file, texts[entry.file]
            if bank := folder.banks.get(path):
                source = with_questions(source, _questions(bank, folder, known))
            handouts = attachments.get(path, []) if entry.attachments is None else entry.attachments
            front = _front(path, source, folder, known)
            state.lessons[-1 - len(state.lessons)] = LessonState(
                path,
                entry.slug,
                module=-number,
                digest=digest_of(source),
                unpublished=front["draft"] if entry.unpublished is None else entry.unpublished,
                attachments=[handout for handout in handouts if handout in folder.assets],
                source=source,
            )


def _front(path: str, source: str, folder: Folder, known: Known) -> dict[str, Any]:
    values = known.fronts.get(digest_of(folder.originals.get(path, source)))
    if not values:
        front = read_front_matter(source)
        values = {"id": front.id, "draft": front.draft}
    return folder.fronts.setdefault(path, values)


def _questions(path: str, folder: Folder, known: Known) -> str:
    data = folder.originals[path]
    if not (questions := known.questions.get(digest_of(data))):
        bank = _read_bank(path, data, folder)
        if bank.minutes:
            folder.warn(path, 0, bank.time_advice)
        questions = bank.markdown()
    return folder.questions.setdefault(path, questions)


def _read_bank(path: str, data: bytes, folder: Folder) -> Bank:
    try:
        bank = read_bank(path, data)
    except Refusal as refusal:
        folder.findings.append(Finding(path, refusal.line, refusal.message))
        return Bank()
    for skipped in bank.skipped:
        folder.warn(path, skipped.line, str(skipped))
    if not bank.questions and path == folder.single:
        folder.findings.append(Finding(path, 0, "None of its questions could be read."))
    return bank


def _read_single(tree: Tree, folder: Folder, known: Known) -> None:
    path = tree.single
    if path not in tree.sizes:
        raise FileError(path, 0, "A hidden or oddly named file cannot be imported. Rename it.")
    if is_markdown(path):
        text = read_text(path, tree.read(path))
        folder.banks = banks_of([path], tree.sizes)
        folder.originals = {name: tree.read(name) for name in [path, *folder.banks.values()]}
        read_assets(tree, select_files(tree, list(tree.sizes), "", {path}, folder), folder)
    else:
        bank = _read_bank(path, tree.read(path), folder)
        name = bank.title if path.lower() == BANK and slug_from(bank.title) else splitext(path)[0]
        path = f"{slug_from(name) or 'quiz'}.md"
        path = f"quiz-{path}" if is_index(path) else path
        front = f"---\nquiz: {{minutes: {bank.minutes}}}\n---\n" if bank.minutes else ""
        heading = f"# {escape_text(bank.title or title_from(name))}\n"
        text = with_questions(front + heading, bank.markdown())
    _add_lessons(folder, [Group(lessons=[Entry(path)])], {path: text}, {}, known)
