"""A lesson's stored prose, with its questions and activities put in their places."""

import re
from dataclasses import asdict

from django.http import HttpRequest, QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from courses.cache import fragment
from courses.labels import fill_labels
from courses.models import Course, Lesson
from courses.parts import Part, parts_of
from learning.quiz_display import QuizState
from learning.quiz_form import read_changes
from markup.document import Activity, Document
from playground.activities import render_activities
from quizzes.changes import fill_in
from quizzes.dealing import lay_out
from quizzes.history import History
from quizzes.marking import Rulings, mark_attempt
from quizzes.models import Attempt, QuestionVersion

LAST_HEADING = re.compile(r"<h([2-6])\b(?:(?!<h[2-6]\b).)*</h\1>\s*\Z", re.S)


def lesson_body(
    request: HttpRequest, lesson: Lesson, parts: list[Part], quiz: QuizState | None
) -> SafeString:
    activities = [part for part in parts if isinstance(part, Activity)]
    blocks = iter(render_activities(request, lesson, activities))
    slots = quiz.slots() if quiz else []
    html = [""]
    for part in parts:
        if isinstance(part, str):
            html.append(part)
        elif isinstance(part, Activity):
            html.append(next(blocks))
        elif quiz:
            place = part.position
            if not quiz.answers:  # before "Start", a heading over questions would stand alone
                html[-1] = LAST_HEADING.sub("", html[-1])
            slot = {"place": str(place), "question": slots[place]}
            html.append(fragment("learning/slot.html", slot))
            if place == quiz.places - 1:
                context = {"quiz": quiz, "lesson": lesson if lesson.pk else None}
                html.append(render_to_string("learning/quiz.html", context, request))
    return fill_labels("".join(html))


def preview_body(
    request: HttpRequest,
    course: Course,
    document: Document,
    action_url: str,
    answers: QueryDict | None = None,
) -> SafeString:
    """Return the body as learners get it, with every question, and store nothing.

    The quiz's form, `#p-quiz`, posts to `action_url`. Pass what it posts as `answers`, with the
    same document, to see it graded. Its "Try again" posts `again`.
    """
    quiz = _preview_quiz(course, document, action_url, answers) if document.questions else None
    unsaved = Lesson(course=course, path=document.path)
    return lesson_body(request, unsaved, parts_of(document), quiz)


def _preview_quiz(
    course: Course, document: Document, url: str, form: QueryDict | None
) -> QuizState:
    rules = document.front.quiz
    pass_mark = course.pass_mark if rules.pass_mark is None else rules.pass_mark
    versions = [
        QuestionVersion(position=position, data=asdict(question))
        for position, question in enumerate(document.questions)
    ]
    quiz = QuizState(History(rules), pass_mark, len(versions), url)
    quiz.answers = lay_out(versions, seed=course.pk, shuffle=rules.shuffle)
    if form is not None and "again" not in form and fill_in(quiz.answers, read_changes(form)):
        quiz.result, quiz.show_key = Attempt(pass_mark=pass_mark), True
        mark_attempt(quiz.result, quiz.answers, Rulings())
    return quiz
