"""The bundled courses, parsed once."""

from pathlib import Path

from markup.lessons import parse_lesson

FOLDER = Path(__file__).parents[2] / "content" / "mcp"

_documents = [parse_lesson(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*/[0-9]*.md"))]
LESSONS = {document.front.id: document for document in _documents}
EXAM = LESSONS.pop("practice-exam")
LESSON_QUESTIONS = [question for lesson in LESSONS.values() for question in lesson.questions]

BUILD_FOLDER = FOLDER.with_name("mcp-build")
BUILD_PATHS = {
    path.stem.partition("-")[2]: path for path in sorted(BUILD_FOLDER.glob("*/[0-9]*.md"))
}
BUILD_LESSONS = {name: parse_lesson(path.read_text("utf-8")) for name, path in BUILD_PATHS.items()}
BUILD_QUESTIONS = [each for lesson in BUILD_LESSONS.values() for each in lesson.questions]
