"""What is wrong or doubtful in a lesson, beyond what stops it from rendering."""

from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote

from authoring.checks.messages import check_messages
from authoring.checks.questions import check_choices, find_giveaways
from authoring.files.findings import Finding
from authoring.files.reading import Folder, read_folder
from authoring.files.state import CourseState
from authoring.files.tree import Tree
from authoring.sync.rendering import Progress, Renderings, render_changes
from courses.models import Course
from courses.paths import CourseFiles, lesson_files, path_of
from markup.document import Document, Link, Problem
from markup.front import read_front_matter


def lint_lesson(document: Document, path: str, files: CourseFiles) -> list[Problem]:
    """Every problem of one rendered lesson, by line."""
    problems = [*document.problems, *_check_links(document, path, files, {})]
    problems += _check_content(document)
    problems += [
        Problem(document.questions[0].line, m, False) for m in find_giveaways(document.questions)
    ]
    return sorted(problems, key=lambda problem: problem.line)


def lint_tree(tree: Tree, progress: Progress | None = None) -> list[Finding]:
    """Every problem of a course's files. Needs no database."""
    folder = read_folder(tree)
    state = folder.state
    renderings = render_changes(Course(slug="course"), folder, CourseState(), state, progress)
    findings = folder.findings + check_course(folder, state, state, renderings, strict=True)
    questions = [q for document in renderings.lessons.values() for q in document.questions]
    findings += [Finding(tree.single or tree.name, 0, m, False) for m in find_giveaways(questions)]
    return sorted(set(findings))


def check_course(
    folder: Folder,
    files: CourseState,
    result: CourseState,
    renderings: Renderings,
    strict: bool = False,
) -> list[Finding]:
    """The problems of what was rendered. Unless `strict`, only those that an import minds."""
    anchors = {result.lessons[key].path: doc.anchors for key, doc in renderings.lessons.items()}
    findings = _check_ids(files)
    for key, document in renderings.lessons.items():
        lesson, written = result.lessons[key], files.lessons.get(key)
        if lesson.archived:
            continue
        problems = [
            *document.problems,
            *_check_links(document, lesson.path, renderings.files, anchors),
        ]
        problems += _check_content(document) if strict else check_choices(document.questions)
        # Work in progress may be faulty, and so may a text that the site already has.
        lenient = not strict and (
            lesson.unpublished or not written or written.digest != lesson.digest
        )
        bank = folder.banks.get(lesson.path, "")
        added = folder.questions.get(bank, "").count("\n")
        last_line = lesson.source.count("\n") - added
        if added and not document.errors and all(q.line <= last_line for q in document.questions):
            message = f"The questions of {bank} cannot follow. Close the last code block or tag."
            problems.append(Problem(last_line - 1, message))
        for problem in problems:
            finding = Finding(
                lesson.path, problem.line, problem.message, problem.error and not lenient
            )
            if added and problem.line > last_line:
                number = sum(last_line < q.line <= problem.line for q in document.questions)
                finding = replace(
                    finding, path=bank, line=0, message=f"Question {number}: {finding.message}"
                )
            findings.append(finding)
    if document := renderings.description:
        problems = [
            *document.problems,
            *_check_links(document, "README.md", renderings.files, anchors),
        ]
        message = (
            "The course's description shows no questions or playgrounds. Move this to a lesson."
        )
        problems += [
            Problem(p.line, message, False) for p in document.parts if not isinstance(p, str)
        ]
        findings += [Finding(folder.description_path, p.line, p.message, p.error) for p in problems]
    return findings


def _check_ids(files: CourseState) -> list[Finding]:
    present = [lesson for lesson in files.lessons.values() if not lesson.archived]
    ids = {
        x.path: read_front_matter(x.source).id for x in present if "id" in x.source[:5000].lower()
    }
    uses = Counter(ids.values())
    message = "Another lesson has `id: {}` too. Give each its own."
    return [
        Finding(path, 1, message.format(id_)) for path, id_ in ids.items() if id_ and uses[id_] > 1
    ]


def _check_content(document: Document) -> list[Problem]:
    message = "The image {} has no alternative text. Say what it shows."
    unlabelled = [link for link in document.links if link.image and not link.alt.strip()]
    return [
        *(Problem(link.line, message.format(link.target[:80]), False) for link in unlabelled),
        *check_choices(document.questions),
        *check_messages(document.code),
    ]


def _check_links(
    document: Document, origin: str, files: CourseFiles, anchors: dict[str, set[str]]
) -> Iterator[Problem]:
    """`anchors` has those of other lessons, as far as they are known."""
    for link in document.links:
        if fault := _link_fault(link, origin, files, ChainMap({origin: document.anchors}, anchors)):
            kind = "image" if link.image else "link to"
            yield Problem(link.line, f"The {kind} {link.target[:200]} {fault}.", error=False)


def _link_fault(
    link: Link, origin: str, files: CourseFiles, anchors: Mapping[str, set[str]]
) -> str:
    path = origin if link.target.startswith("#") else path_of(link.target, origin)
    if path is None or path in files.sizes:
        return ""
    if path.split("/")[0] == "..":
        return "leads outside the course"
    if link.image or (path != origin and files.page_url(path) is None):
        return "is not in the course" if link.image else "leads nowhere"
    fragment = unquote(link.target.partition("#")[2])
    names = next((anchors[name] for name in lesson_files(path) if name in anchors), None)
    if names is not None and fragment not in ("", "top") and fragment not in names:
        return "names a heading that is not there"
    return ""
