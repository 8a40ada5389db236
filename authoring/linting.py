"""What is wrong or doubtful in a lesson or in a course's files."""

from collections.abc import Iterator

from authoring.checks.giveaways import find_giveaways
from authoring.checks.messages import check_messages
from authoring.checks.targets import check_alternatives, check_hidden_links, check_links
from authoring.sync.rendering import Pages
from courses.links import CourseFiles
from courses.models import Course
from formats.folders.course import CourseState, Folder, LessonState
from formats.folders.findings import Finding
from formats.folders.reading import read_folder
from formats.folders.tree import Tree
from markup.document import Document, Problem


def lint_lesson(document: Document, files: CourseFiles) -> list[Problem]:
    """Every problem of one rendered lesson, by line."""
    problems = [*document.problems, *check_links(document, files, {}), *_advice(document)]
    for habit in find_giveaways([document]):
        problems.append(Problem(document.questions[0].line, habit, error=False))
    return sorted(problems, key=lambda problem: problem.line)


def lint_tree(tree: Tree) -> list[Finding]:
    """Every problem of a course's files. Needs no database."""
    folder = read_folder(tree)
    pages = Pages(Course(slug="course"), folder, CourseState(), folder.state)
    pages.files.sizes |= dict.fromkeys(tree.neighbours, (None, None))
    findings = [*folder.findings, *check_course(folder, folder.state, pages, thorough=True)]
    for habit in find_giveaways(pages.lessons.values()):
        findings.append(Finding(tree.single or tree.name, 0, habit, error=False))
    return sorted(set(findings))


def check_course(
    folder: Folder, files: CourseState, pages: Pages, thorough: bool = False
) -> Iterator[Finding]:
    """The problems of what was rendered. Unless `thorough`, only those that an import minds."""
    lessons, live = pages.result.lessons, pages.result.live()
    anchors = {document.path: document.anchors for document in pages.lessons.values()}
    hidden = {
        pages.files.page_url(lesson.path) or "": "unpublished"
        for key, lesson in lessons.items()
        if pages.lessons and not lesson.archived and key not in live
    }

    def problems_of(document: Document) -> list[Problem]:
        advice = _advice(document) if thorough else []
        return [*document.problems, *check_links(document, pages.files, anchors), *advice]

    for key, document in pages.lessons.items():
        lesson = lessons[key]
        if lesson.archived and not document.errors:
            continue
        problems = problems_of(document)
        if key in live:
            problems += check_hidden_links(document, pages.files, hidden)
        # Work in progress may be faulty, and so may a text that only the site has.
        from_files = key in files.lessons and files.lessons[key].source == lesson.source
        binding = thorough or (from_files and not lesson.unpublished)
        yield from _locate(problems, document, lesson, folder, binding, from_files)
    if readme := pages.description:
        message = "A course's description shows no questions or playgrounds. Move this to a lesson."
        blocks = readme.questions + readme.activities
        misplaced = [Problem(block.line, message, error=False) for block in blocks]
        for problem in problems_of(readme) + misplaced:
            place = folder.place_of(folder.description_path or "README.md", problem.line)
            yield Finding(*place, problem.message, problem.error)


def _advice(document: Document) -> list[Problem]:
    return [*check_alternatives(document), *check_messages(document.code)]


def _locate(
    problems: list[Problem],
    document: Document,
    lesson: LessonState,
    folder: Folder,
    binding: bool,
    from_files: bool,
) -> Iterator[Finding]:
    """Name the file of each problem. The last lines of a source may come from its bank."""
    bank = folder.banks.get(lesson.path, "")
    questions = folder.questions.get(bank, "")
    added = questions.count("\n") if lesson.source.endswith(questions) else 0
    last = lesson.source.count("\n") - added
    if added and not document.errors and all(q.line <= last for q in document.questions):
        message = f"The questions of {bank} cannot follow. Close the last code block or tag."
        problems = [*problems, Problem(last - 1, message)]
    for problem in problems:
        place: tuple[str, int] = (lesson.path, problem.line)
        if added and problem.line > last:
            place = (bank, 0)
        elif from_files:
            place = folder.place_of(*place)
        yield Finding(*place, problem.message, problem.error and binding)
