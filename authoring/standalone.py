"""A lesson's body as plain HTML, for use outside the site. Nothing in it tells a key."""

from dataclasses import asdict

from django.template.loader import render_to_string

from courses.labels import fill_labels
from markup.code import code_block
from markup.document import Activity, Document, Playground, Question
from quizzes.display import question_html
from quizzes.kinds import kind_of
from quizzes.models import Answer, QuestionVersion


def body_html(document: Document) -> str:
    return fill_labels("".join(map(_part, document.parts)))


def _part(part: str | Question | Activity) -> str:
    if isinstance(part, Playground):
        return code_block(part.source.rstrip(), "yaml")
    if isinstance(part, Activity):
        # Its source has the solution.
        return render_to_string("authoring/site_only.html", {"kind": part.kind})
    return _question(part) if isinstance(part, Question) else part


def _question(question: Question) -> str:
    order = list(range(len(question.choices)))
    # Authors tend to write the right choice first, and this output has no secret to shuffle by.
    if kind_of(question).order_tells_key or not question.keep_order:
        order.sort(key=lambda index: question.choices[index].html)
    version = QuestionVersion(data=asdict(question))
    return question_html(Answer(version=version, position=question.line, order=order), None)
