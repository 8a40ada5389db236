"""From a tree of files to the course that they describe. No lesson is rendered here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from posixpath import basename, splitext

from pathspec import GitIgnoreSpec

from authoring.banks import BankError, is_bank, read_bank
from authoring.files.config import CONFIG_NAMES, Config, Entry, Group, read_config
from authoring.files.findings import FileError, Finding, read_text
from authoring.files.layout import arrange, banks_of, find_layout, folders_above, split_title
from authoring.files.names import BANK, is_index, is_markdown, slug_from, slugs_of, title_from
from authoring.files.names import unused as unused_name
from authoring.files.navigation import Navigation, read_navigation
from authoring.files.state import CourseState, LessonState, ModuleState, digest_of
from authoring.files.tree import Tree
from courses.assets import MAX_ASSET_BYTES
from markup.front import read_front_matter

UPLOADS = ("images/", "files/")  # where the editor puts them
# In lower case and inside a module, "contributing.md" may well be a lesson.
PAPERWORK = re.compile(
    r"(?i:(?:licen[cs]e|copying|contributing|code.of.conduct)(?:\.\w+)?)"
    r"|(?:.*/)?(?:LICEN[CS]E|COPYING|CONTRIBUTING|CODE_OF_CONDUCT)[^/]*"
    r"|(?:CHANGELOG|SECURITY|SUPPORT)\.md"
)
# Copies of the course in translations/de/, or of one lesson in translations/README.de.md.
LANGUAGE = r"[a-z]{2,3}(?:-\w+)?"
TRANSLATIONS = re.compile(
    rf"(?:.*/)?(?:translated_images/|translations/(?={LANGUAGE}/|[^/]+\.{LANGUAGE}\.md$))"
)


@dataclass
class Folder:
    """`originals` are the files that a course is made from, which are never served."""

    name: str
    single: str = ""
    config: Config = field(default_factory=Config)
    state: CourseState = field(default_factory=CourseState)
    assets: dict[str, bytes] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)
    banks: dict[str, str] = field(default_factory=dict)  # by lesson
    questions: dict[str, str] = field(default_factory=dict)  # each bank as Markdown
    description_path: str = "README.md"
    skipped: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def warn(self, path: str, line: int, message: str) -> None:
        self.findings.append(Finding(path, line, message, error=False))

    def digests(self) -> dict[str, str]:
        return self.state.assets | {path: digest_of(data) for path, data in self.originals.items()}


def with_questions(text: str, questions: str) -> str:
    return f"{text.rstrip()}\n\n{questions}" if questions else text


def read_folder(tree: Tree, known_banks: Mapping[str, str] | None = None) -> Folder:
    """Faults go in `findings`. `known_banks` has the Markdown of banks read before, by digest."""
    folder = Folder(tree.name, tree.single, skipped=dict(tree.skipped))
    try:
        (_read_single if tree.single else _read_course)(tree, folder, known_banks or {})
    except FileError as error:
        folder.findings.append(error.finding)
    folder.state.assets = {path: digest_of(data) for path, data in folder.assets.items()}
    return folder


def _read_course(tree: Tree, folder: Folder, known_banks: Mapping[str, str]) -> None:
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
    paths = _select(tree, paths, navigation.root, listed, folder)
    handouts = {path for entry in entries for path in entry.attachments or []} - listed
    texts = _read_texts(tree, [p for p in paths if is_markdown(p) and p not in handouts], folder)
    layout = find_layout(texts, [path for path in paths if path not in texts], listed, outlined)
    if not layout.lessons and not config_path and not folder.findings:
        message = "There are no lessons here. A lesson is a Markdown file other than README.md."
        raise FileError(tree.name, 0, message)
    _check_listing(folder, navigation, layout.lessons, {*tree.sizes}, config_path)
    folder.banks = banks_of(layout.lessons, paths)
    for path in [*layout.lessons, *layout.titles, *folder.banks.values()]:
        folder.originals[path] = tree.read(path)
    _read_assets(tree, paths, folder)
    groups = arrange(layout, navigation, config.outline)
    _add_lessons(folder, groups, texts, layout.attachments, known_banks)

    description = read_text(readme, folder.originals[readme]) if readme else ""
    title = " ".join(navigation.title.split())[:200] or split_title(description)[0]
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


def _select(tree: Tree, paths: list[str], root: str, listed: set[str], folder: Folder) -> list[str]:
    """The files that may be course material. The rest are noted, a whole folder at a time."""
    excluded = GitIgnoreSpec.from_lines(folder.config.exclude)
    selected = []
    for path in paths:
        if excluded.match_file(path):
            above = [f"{name}/" for name in folders_above(path) if name]
            widest = next(filter(excluded.match_file, reversed(above)), path)
            folder.skipped[widest] = "excluded by course.yml"
        elif path in listed:
            selected.append(path)
        elif not path.startswith(root) and (is_markdown(path) or not path.startswith(UPLOADS)):
            folder.skipped[path[: path.find("/") + 1] or path] = f"outside {root}"
        elif translated := TRANSLATIONS.match(path):
            folder.skipped[translated[0]] = "a translation, which can be a course of its own"
        elif PAPERWORK.fullmatch(path.removeprefix(root)):
            folder.skipped[path] = "not course files"
        elif tree.sizes[path] > MAX_ASSET_BYTES and not is_markdown(path):
            folder.skipped[path] = f"larger than {MAX_ASSET_BYTES // 10**6} MB"
        else:
            selected.append(path)
    tree.check_limits(selected)
    return selected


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


def _read_assets(tree: Tree, paths: list[str], folder: Folder) -> None:
    """Whatever would show learners a key or a draft stays out, even if a lesson links to it."""
    for path in paths:
        if path in folder.originals:
            continue
        data = tree.read(path)
        text = data.decode(errors="replace") if is_markdown(path) else ""
        if basename(path).lower() == BANK:
            folder.warn(path, 0, "These questions belong to no lesson, so they are left out.")
        elif is_bank(path, data):
            folder.skipped[path] = "a question bank, which can be imported on its own"
        elif b"</quiz>" in data.lower() or read_front_matter(text).draft:
            folder.skipped[path] = "a draft, or it holds answers, so it is not served"
        else:
            folder.assets[path] = data


def _add_lessons(
    folder: Folder,
    groups: list[Group],
    texts: dict[str, str],
    attachments: dict[str, list[str]],
    known_banks: Mapping[str, str],
) -> None:
    entries = [entry for group in groups for entry in group.lessons]
    slugs = slugs_of([entry.file for entry in entries])
    state = folder.state
    taken: set[str] = set()
    for entry in sorted(entries, key=lambda entry: not entry.slug):
        entry.slug = unused_name(entry.slug or slugs[entry.file], taken)
        taken.add(entry.slug)
    for number, group in enumerate(groups, 1):
        state.modules[-number] = ModuleState(group.folder, group.title, group.unpublished)
        for entry in group.lessons:
            path, source = entry.file, texts[entry.file]
            if bank := folder.banks.get(path):
                source = with_questions(source, _questions(bank, folder, known_banks))
            handouts = attachments.get(path, []) if entry.attachments is None else entry.attachments
            hidden = entry.unpublished
            state.lessons[-1 - len(state.lessons)] = LessonState(
                path,
                entry.slug,
                module=-number,
                digest=digest_of(source),
                unpublished=read_front_matter(source).draft if hidden is None else hidden,
                attachments=[handout for handout in handouts if handout in folder.assets],
                source=source,
            )


def _questions(path: str, folder: Folder, known_banks: Mapping[str, str]) -> str:
    data = folder.originals[path]
    known = known_banks.get(digest_of(data))
    folder.questions[path] = _convert(path, data, folder)[1] if known is None else known
    return folder.questions[path]


def _convert(path: str, data: bytes, folder: Folder) -> tuple[str, str]:
    """A bank's title and its questions as Markdown."""
    try:
        bank = read_bank(path, data)
    except BankError as error:
        folder.findings.append(Finding(path, error.line, error.message))
        return "", ""
    for skipped in bank.skipped:
        folder.warn(path, skipped.line, str(skipped))
    if not bank.questions and path == folder.single:
        folder.findings.append(Finding(path, 0, "None of its questions could be read."))
    return bank.title, bank.markdown()


def _read_single(tree: Tree, folder: Folder, known_banks: Mapping[str, str]) -> None:
    path = tree.single
    if path not in tree.sizes:
        raise FileError(path, 0, "A hidden or oddly named file cannot be imported. Rename it.")
    if is_markdown(path):
        text = read_text(path, tree.read(path))
        folder.banks = banks_of([path], tree.sizes)
        folder.originals = {name: tree.read(name) for name in [path, *folder.banks.values()]}
        _read_assets(tree, _select(tree, list(tree.sizes), "", {path}, folder), folder)
    else:
        title, questions = _convert(path, tree.read(path), folder)
        name = title if path.lower() == BANK and slug_from(title) else splitext(path)[0]
        path = f"{slug_from(name) or 'quiz'}.md"
        path = f"quiz-{path}" if is_index(path) else path
        text = with_questions(f"# {title or title_from(name)}\n", questions)
    _add_lessons(folder, [Group(lessons=[Entry(path)])], {path: text}, {}, known_banks)
