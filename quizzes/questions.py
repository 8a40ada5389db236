"""Storing a revision's questions, each under the identity that it already has."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.db.models import Max

from courses.models import Lesson, Revision
from markup import document
from quizzes.kinds import key_changed, kind_of
from quizzes.models import Question, QuestionVersion


def _match(old: list[Question], contents: list[document.Question]) -> list[Question]:
    """Return each question's identity, brought up to date but not saved. A new one has no id.

    A question stays the same while its wording does, or its choices and key and most of its
    wording. Anything else is new, until staff say otherwise in a regrade.
    """
    kinds = map(kind_of, contents)
    new = [Question(prompt=kind.wording, choices=kind.offers) for kind in kinds]

    before, after = defaultdict(list), defaultdict(list)
    for question in old:
        before[_wording(question), _offers(question)].append(question)
    for question, content in zip(new, contents, strict=True):
        after[_wording(question), _offers(question)].append((question, content))
    for reading, alike in after.items():
        if len(before[reading]) == len(alike) == 1:
            _identify(alike[0][0], before[reading][0])
        elif before[reading]:
            _tell_apart(before[reading], alike)
    for index, match in _singled_out(old, new, _wording).items():
        _identify(new[index], match)
    for index, match in _singled_out(old, new, _offers).items():
        if _is_reworded(match, contents[index]):
            _identify(new[index], match)
    return new


def _wording(question: Question) -> Hashable:
    return question.prompt


def _offers(question: Question) -> Hashable:
    return tuple(question.choices)


def _identify(new: Question, old: Question) -> None:
    new.pk, new.lesson_id, new.voided = old.pk, old.lesson_id, old.voided


def _tell_apart(old: list[Question], new: list[tuple[Question, document.Question]]) -> None:
    """Questions that read alike, such as two of "Is this safe?", go by their key, then by place."""
    versions = QuestionVersion.objects.filter(question__in=old)
    latest = versions.values("question").annotate(last=Max("id")).values("last")
    in_turn = versions.filter(pk__in=latest).order_by("-revision_id", "position")
    free = list(in_turn.select_related("question"))
    for (question, content), version in zip(new, list(free), strict=False):
        if _key(content) == _key(version.content):
            _identify(question, version.question)
            free.remove(version)
    by_key = defaultdict(list)
    for version in free:
        by_key[_key(version.content)].append(version)
    for question, content in new:
        if not question.pk and (same := by_key[_key(content)]):
            _identify(question, same[0].question)
            free.remove(same.pop(0))
    rest = [question for question, _ in new if not question.pk]
    for question, version in zip(rest, free, strict=False):
        _identify(question, version.question)


def _key(content: document.Question) -> Hashable:
    return tuple(kind_of(content).key_in_words)


def _singled_out(
    old: list[Question], new: list[Question], trait: Callable[[Question], Hashable]
) -> dict[int, Question]:
    """By index in `new`, the unclaimed old question that alone shares the trait with it."""
    taken = {question.pk for question in new}
    before, after = Counter(map(trait, old)), Counter(map(trait, new))
    free = {trait(q): q for q in old if q.pk not in taken and before[trait(q)] == 1}
    return {
        index: free[trait(question)]
        for index, question in enumerate(new)
        if not question.pk and after[trait(question)] == 1 and trait(question) in free
    }


def _is_reworded(old: Question, new: document.Question) -> bool:
    wordings = old.prompt[:500], kind_of(new).wording[:500]
    # A true-or-false pair, or one blank, is too common to say much.
    enough = 0.5 if len(old.choices) > 2 else 0.7
    if SequenceMatcher(None, *wordings, autojunk=False).ratio() <= enough:
        return False
    last = old.versions.order_by("id").last()
    return last is not None and not key_changed(last.content, new)


class QuestionRows(NamedTuple):
    """What publishing a text will store."""

    versions: list[QuestionVersion]
    reworded: list[Question]  # those that no longer read as they are stored


def prepare_questions(lesson: Lesson | None, contents: list[document.Question]) -> QuestionRows:
    """Writes nothing, so that nobody waits for it. None stands for a new lesson."""
    old = list(lesson.questions.order_by("id")) if lesson and contents else []
    questions = _match(old, contents)
    stored = {question.pk: (_wording(question), _offers(question)) for question in old}
    reworded = [q for q in questions if q.pk and stored[q.pk] != (_wording(q), _offers(q))]
    versions = [
        QuestionVersion(question=question, position=position, section=x.section, data=_as_data(x))
        for position, (question, x) in enumerate(zip(questions, contents, strict=True))
    ]
    return QuestionRows(versions, reworded)


def store_questions(revision: Revision, rows: QuestionRows) -> None:
    """Make the versions of a revision that is being published for the first time."""
    if not rows.versions or revision.question_versions.exists():
        return
    new = [version.question for version in rows.versions if not version.question.pk]
    for question in new:
        question.lesson = revision.lesson
    Question.objects.bulk_create(new)
    for version in rows.versions:
        version.revision = revision
    QuestionVersion.objects.bulk_create(rows.versions)
    save_wordings(rows.reworded)


def save_wordings(questions: list[Question]) -> None:
    Question.objects.bulk_create(
        questions, update_conflicts=True, unique_fields=["id"], update_fields=["prompt", "choices"]
    )


def refresh_questions(revision: Revision, contents: list[document.Question]) -> None:
    """Take new HTML for the versions whose Markdown and key read as they did."""
    changed = []
    for version in revision.question_versions.filter(position__lt=len(contents)):
        new = contents[version.position]
        if (data := _as_data(new)) == version.data:
            continue
        old = version.content
        same_texts = [c.text for c in old.choices] == [c.text for c in new.choices]
        if old.prompt == new.prompt and same_texts and not key_changed(old, new):
            version.data = data
            changed.append(version)
    if changed:
        QuestionVersion.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=["data"]
        )


def _as_data(content: document.Question) -> Any:
    """As the database gives it back. `asdict` is several times slower."""
    return json.loads(json.dumps(content, default=vars))
