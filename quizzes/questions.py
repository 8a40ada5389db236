"""Storing a revision's questions, each under the identity that it already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import asdict
from difflib import SequenceMatcher

from courses.models import Lesson, Revision
from markup import document
from quizzes.models import Question, QuestionVersion


def _identity(lesson: Lesson, content: document.Question) -> Question:
    choices = sorted([choice.text for choice in content.choices] or content.blanks)
    # A blank's answer is its key, which an author may correct.
    prompt = (
        re.sub(r"\[\[[^\[\]]*\]\]", "___", content.prompt) if content.blanks else content.prompt
    )
    return Question(lesson=lesson, prompt=" ".join(prompt.split()), choices=choices)


def _same_subject(old: Question, new: Question) -> bool:
    """A true-or-false pair, or one blank, is too common to single out a question alone."""
    if len(new.choices) > 2 or old.prompt == new.prompt:
        return True
    return SequenceMatcher(None, old.prompt[:500], new.prompt[:500], autojunk=False).ratio() > 0.7


def match_questions(lesson: Lesson, contents: list[document.Question]) -> list[Question]:
    """Return each question's identity, brought up to date but not saved. A new one has no id."""
    old = list(lesson.questions.order_by("id"))
    new = [_identity(lesson, content) for content in contents]

    unchanged = defaultdict(list)
    for question in old:
        unchanged[question.prompt, *question.choices].append(question)
    for question in new:
        if twins := unchanged[question.prompt, *question.choices]:
            twin = twins.pop(0)
            question.pk, question.voided = twin.pk, twin.voided

    traits: list[Callable[[Question], Hashable]] = [lambda q: q.prompt, lambda q: tuple(q.choices)]
    for trait in traits:
        taken = {question.pk for question in new}
        before, after = Counter(map(trait, old)), Counter(map(trait, new))
        free = {trait(q): q for q in old if q.pk not in taken and before[trait(q)] == 1}
        for question in new:
            match = free.get(trait(question)) if after[trait(question)] == 1 else None
            if match and not question.pk and _same_subject(match, question):
                question.pk, question.voided = match.pk, match.voided
    return new


def store_questions(revision: Revision, contents: list[document.Question]) -> None:
    """Make the versions of a revision that is being published for the first time."""
    if not contents or revision.question_versions.exists():
        return
    questions = match_questions(revision.lesson, contents)
    Question.objects.bulk_update([q for q in questions if q.pk], ["prompt", "choices"])
    Question.objects.bulk_create([q for q in questions if not q.pk])
    QuestionVersion.objects.bulk_create(
        QuestionVersion(
            question=question,
            revision=revision,
            position=position,
            section=content.section,
            data=asdict(content),
        )
        for position, (question, content) in enumerate(zip(questions, contents, strict=True))
    )


def refresh_questions(revision: Revision, contents: list[document.Question]) -> None:
    """Take new HTML for the versions whose Markdown and key read as they did."""
    for version in revision.question_versions.filter(position__lt=len(contents)):
        old, new = version.content, contents[version.position]
        if _meaning(old) == _meaning(new):
            version.data = asdict(new)
            version.save(update_fields=["data"])


def _meaning(content: document.Question) -> object:
    return content.prompt, content.blanks, [(c.text, c.right) for c in content.choices]
