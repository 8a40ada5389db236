"""The bundled course, parsed once."""

from pathlib import Path

from markup.lessons import parse_lesson

FOLDER = Path(__file__).parents[2] / "content" / "mcp"

_documents = [parse_lesson(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*/[0-9]*.md"))]
LESSONS = {document.front.id: document for document in _documents}
EXAM = LESSONS.pop("practice-exam")
LESSON_QUESTIONS = [question for lesson in LESSONS.values() for question in lesson.questions]
