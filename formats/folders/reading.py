"""From a tree of files to the course that they describe. No lesson is rendered here."""

from collections import Counter
from posixpath import basename, splitext
from urllib.parse import unquote

from formats.banks import read_bank
from formats.banks.bank import TOO_LONG, Bank
from formats.folders import names
from formats.folders.config import CONFIG_NAMES, MARK_FILE, Config, Entry, Group, read_config
from formats.folders.course import Folder, LessonState, ModuleState, digest_of
from formats.folders.findings import FileError, Finding, read_text
from formats.folders.layout import arrange, banks_of, find_layout, find_title, plain_title
from formats.folders.names import BANK, is_markdown
from formats.folders.selection import PAPERWORK, read_assets, select_files
from formats.folders.tree import Tree
from formats.paths import could_be_bank
from formats.to_markdown import escape_text
from formats.tools.converting import convert_tree
from formats.tools.detection import find_tool
from formats.tools.navigation import Navigation
from markup.front import read_front_matter
from markup.limits import MAX_LESSON_BYTES
from markup.source import Unreadable


def with_questions(text: str, questions: str) -> str:
    return f"{text.rstrip()}\n\n{questions}" if questions else text


def read_folder(tree: Tree, banks_read: dict[str, str] | None = None) -> Folder:
    """Faults go in its `findings`."""
    folder = Folder(tree, banks_read or {}, dict(tree.skipped), list(tree.findings))
    try:
        (_read_single if tree.single else _read_course)(tree, folder)
    except FileError as error:
        folder.findings.append(error.finding)
    state = folder.state
    state.assets = {path: digest_of(data) for path, data in folder.assets.items()}
    state.files = state.assets | {path: digest_of(x) for path, x in folder.originals.items()}
    return folder


def _read_course(tree: Tree, folder: Folder) -> None:
    config = folder.config = _read_config(tree)
    folder.findings += config.findings
    tool, navigation = find_tool(tree)
    tree = convert_tree(tree, tool, navigation, folder)
    folder.description_path = _find_description(tree, config)
    folder.linked.add(config.settings.get("cover", ""))

    own = {config.path, folder.description_path} & tree.sizes.keys()
    tools = set(navigation.files) - config.outlined
    # Converted pages are exported as a folder of Parley's own, without the tool's files.
    for path in own if folder.places else own | tools:
        folder.originals[path] = tree.read(path)
    structure = {MARK_FILE, *own, *tools}
    _read_lessons(tree, [path for path in tree.sizes if path not in structure], navigation, folder)
    _add_settings(folder, navigation)


def _read_config(tree: Tree) -> Config:
    path = tree.find(*CONFIG_NAMES)
    config = read_config(path, tree.read(path)) if path else Config()
    if MARK_FILE in tree.sizes:
        config.exported = read_config(MARK_FILE, tree.read(MARK_FILE)).exported
        if not config.exported:
            message = "This names no export. Put it back as the export wrote it."
            raise FileError(MARK_FILE, 0, message)
    return config


def _find_description(tree: Tree, config: Config) -> str:
    """The top README.md, unless it is a lesson: in the outline, or alone with its quiz."""
    readme = tree.find("README.md")
    if readme and tree.find(BANK):
        pages = [path for path in tree.sizes if is_markdown(path) and not PAPERWORK.fullmatch(path)]
        layout = find_layout(dict.fromkeys(pages, ""), tree.sizes.keys() - pages, set(), set())
        if len(layout.lessons) == 1:
            return ""
    return "" if readme in config.outlined else readme


def _read_lessons(tree: Tree, paths: list[str], navigation: Navigation, folder: Folder) -> None:
    """With their modules, banks and files."""
    config, outlined = folder.config, folder.config.outlined
    listed = outlined or {item.path for item in navigation.items}
    handouts = {path for entry in config.entries for path in entry.attachments or []} - listed
    paths = select_files(tree, paths, navigation, listed, folder)
    texts = _read_texts(tree, [p for p in paths if is_markdown(p) and p not in handouts], folder)
    drafts = navigation.drafts([path for path in texts if path not in outlined])
    others = [path for path in paths if path not in texts]
    layout = find_layout(texts, others, listed | drafts.keys(), outlined)
    if not layout.lessons and config.path not in tree.sizes and not folder.findings:
        message = "There are no lessons here. A lesson is a Markdown file other than README.md."
        raise FileError(tree.name, 0, f"{message} Import a question bank by its own path.")
    _check_listing(folder, navigation, set(layout.lessons) - drafts.keys(), tree)

    folder.banks = banks_of(layout.lessons, paths)
    for path in [*layout.lessons, *layout.titles, *folder.banks.values()]:
        folder.originals[path] = tree.read(path)
    read_assets(tree, paths, folder)

    groups = arrange(layout, navigation, config.outline)
    for entry in (entry for group in groups for entry in group.lessons):
        if entry.attachments is None:
            entry.attachments = layout.attachments.get(entry.file)
        if entry.file in drafts:
            entry.unpublished = True
            folder.warn(entry.file, 0, f"This stays unpublished, since {drafts[entry.file]}.")
    _add_lessons(folder, groups, texts)


def _add_settings(folder: Folder, navigation: Navigation) -> None:
    config, readme = folder.config, folder.description_path
    description = read_text(readme, folder.originals[readme]) if readme else ""
    title = plain_title(navigation.title) or find_title(description)
    stated = {"title": title, "description": description} | config.settings
    if (cover := stated.get("cover")) and cover not in folder.assets:
        folder.warn(config.path, 0, f"The cover {cover} is not in the course.")
        del stated["cover"]
    folder.state.settings = {key: value for key, value in stated.items() if value != ""}


def _read_texts(tree: Tree, paths: list[str], folder: Folder) -> dict[str, str]:
    texts = {}
    for path in paths:
        try:
            texts[path] = read_text(path, tree.read(path))
        except FileError as error:
            folder.findings.append(error.finding)
    return texts


def _check_listing(folder: Folder, navigation: Navigation, lessons: set[str], tree: Tree) -> None:
    config = folder.config
    if config.outline is not None:
        for path in config.outlined - tree.sizes.keys():
            folder.warn(config.path, 0, f"The outline lists {path}, but there is no such file.")
        if navigation.items:
            folder.warn(navigation.source, 0, f"The outline in {config.path} overrides this order.")
    elif navigation.items:
        for item in navigation.items:
            if item.path not in tree.sizes and is_markdown(item.path):
                folder.warn(navigation.source, item.line, f"There is no file {item.path}.")
        for path in lessons - {item.path for item in navigation.items}:
            folder.warn(path, 0, f"{navigation.source} does not list this lesson. It comes last.")


def _add_lessons(folder: Folder, groups: list[Group], texts: dict[str, str]) -> None:
    entries = [entry for group in groups for entry in group.lessons]
    slugs = names.slugs_of([entry.file for entry in entries])
    taken: set[str] = set()
    for entry in sorted(entries, key=lambda entry: not entry.slug):
        entry.slug = names.unused(entry.slug or slugs[entry.file], taken)
        taken.add(entry.slug)
    fronts = {entry.file: read_front_matter(texts[entry.file]) for entry in entries}
    ids = Counter(front.id for front in fronts.values() if front.id)
    state = folder.state
    for number, group in enumerate(groups, 1):
        state.modules[-number] = ModuleState(group.folder, group.title, group.unpublished)
        for entry in group.lessons:
            path, source, front = entry.file, texts[entry.file], fronts[entry.file]
            if ids[front.id] > 1:
                message = f"Another lesson has `id: {front.id}` too. Give each its own."
                folder.findings.append(Finding(path, 1, message))
            if bank := folder.banks.get(path):
                source = with_questions(source, _questions(bank, folder))
            state.lessons[-1 - len(state.lessons)] = LessonState(
                path,
                entry.slug,
                module=-number,
                unpublished=front.draft if entry.unpublished is None else entry.unpublished,
                attachments=_attachments(entry, source, folder),
                source=source,
            )


def _attachments(entry: Entry, source: str, folder: Folder) -> list[str]:
    """What could be a bank is never attached: only a link in the text gives it to learners."""
    handouts = [path for path in entry.attachments or [] if path in folder.assets]
    doubtful = [path for path in handouts if could_be_bank(path, folder.assets[path])]
    for path in doubtful:
        if basename(path) not in unquote(source):
            folder.skipped[path] = "it could hold answers, so learners get it only through a link"
    return [path for path in handouts if path not in doubtful]


def _questions(path: str, folder: Folder) -> str:
    data = folder.originals[path]
    if not (questions := folder.banks_read.get(digest_of(data))):
        bank = _read_bank(path, data, folder)
        if bank.minutes:
            folder.warn(path, 0, bank.time_advice)
        questions = bank.markdown()
        if len(questions.encode()) > MAX_LESSON_BYTES:
            folder.warn(path, 0, TOO_LONG)
    return folder.questions.setdefault(path, questions)


def _read_bank(path: str, data: bytes, folder: Folder) -> Bank:
    try:
        bank = read_bank(path, data)
    except Unreadable as error:
        folder.findings.append(Finding(path, error.line, error.message))
        return Bank()
    for note in bank.warnings:
        folder.warn(path, note.line, note.message)
        if note.guess:
            folder.guesses.append(f"Count the options in {path} {note.guess}")
    if not bank.questions and path == folder.tree.single:
        folder.findings.append(Finding(path, 0, "None of its questions could be read."))
    return bank


def _read_single(tree: Tree, folder: Folder) -> None:
    path = tree.single
    if path not in tree.sizes:
        raise FileError(path, 0, "A hidden or oddly named file cannot be imported. Rename it.")
    if is_markdown(path):
        folder.config.outline = [Group(lessons=[Entry(path, attachments=[])])]
        tree = convert_tree(tree, None, Navigation(), folder)
        _read_lessons(tree, list(tree.sizes), Navigation(), folder)
        return
    texts = _lessons_of_bank(path, _read_bank(path, tree.read(path), folder))
    if len(texts) > 1:
        folder.warn(path, 0, f"This is too much for one lesson, so it comes as {len(texts)}.")
    _add_lessons(folder, [Group(lessons=list(map(Entry, texts)))], texts)


def _lessons_of_bank(path: str, bank: Bank) -> dict[str, str]:
    name = bank.title if path.lower() == BANK and names.slug_from(bank.title) else splitext(path)[0]
    stem = names.slug_from(name) or "quiz"
    stem = f"quiz-{stem}" if names.is_index(f"{stem}.md") else stem
    front = f"---\nquiz: {{minutes: {bank.minutes}}}\n---\n" if bank.minutes else ""
    head = f"{front}# {escape_text(bank.title or names.title_from(name))}"
    first, *rest = bank.parts()
    texts = {f"{stem}.md": with_questions(f"{head}\n", first)}
    for number, questions in enumerate(rest, start=2):
        texts[f"{stem}-part-{number}.md"] = with_questions(f"{head}, part {number}", questions)
    return texts
