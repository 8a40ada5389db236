"""What publishing a text, or hiding a lesson, would mean for the people who take it."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet
from django.template.defaultfilters import pluralize, truncatechars

from courses.models import Lesson
from markup.document import Document, Question
from quizzes.kinds import key_changed
from quizzes.models import Answer, Result
from quizzes.questions import prepare_questions


@dataclass(frozen=True)
class Consequence:
    """A weighty one makes "Publish" stop and ask."""

    text: str
    weighty: bool = False


def consequences_of(lesson: Lesson, document: Document) -> list[Consequence]:
    found = []
    if document.front.draft:
        text = "The front matter says “draft: true”. Publishing changes that to “draft: false”."
        found.append(Consequence(text, weighty=True))
    if lesson.archived:
        found.append(Consequence("The lesson is archived, and stays hidden until it is restored."))
    elif lesson.module.unpublished or lesson.module.archived:
        found.append(Consequence("The lesson stays hidden for as long as its module is."))
    elif lesson.published_id is None:
        found.append(Consequence("The lesson appears in the course and counts towards progress."))
    loses_quiz = lesson.published and lesson.published.question_count and not document.questions
    if loses_quiz and (effect := effect_on_grades(Lesson.objects.filter(pk=lesson.pk))):
        found.append(Consequence(effect, weighty=True))
    return found + _for_questions(lesson, document.questions) + _for_rules(lesson, document)


def effect_on_grades(lessons: QuerySet[Lesson]) -> str:
    """What hiding these lessons does, or nothing if no learner's marks would leave a grade."""
    marked = Result.objects.filter(best_share__isnull=False, learner__simulated=False)
    counted = lessons.filter(pk__in=Lesson.objects.live(), published__question_count__gt=0)
    learners = marked.filter(lesson__in=counted).values("learner").distinct().count()
    if not learners:
        return ""
    return (
        f"This changes grades: the marks of {_count(learners, 'learner')} stop counting, "
        "and the other quizzes weigh more. Instructors can still download those marks."
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{pluralize(number)}"


def _quoted(question: Question) -> str:
    return f"“{truncatechars(' '.join(question.prompt.split()), 60)}”"


def _for_questions(lesson: Lesson, contents: list[Question]) -> list[Consequence]:
    # An unpublished lesson may have answers too, to the questions that it last showed.
    shown = (
        lesson.published or lesson.revisions.filter(attempts__isnull=False).order_by("id").last()
    )
    if shown is None:
        return []
    given = Answer.objects.filter(attempt__in=lesson.attempts.submitted())
    answers = dict(given.values_list("version__question").annotate(Count("id")))
    if not answers:
        return []
    before = {v.question_id: v.content for v in shown.question_versions.order_by("position")}
    found = []
    for version in prepare_questions(lesson, contents).versions:
        question, new = version.question, version.content
        old = before.pop(question.pk, None)
        if old is None or question.pk not in answers:
            continue
        under = _count(answers[question.pk], "existing answer")
        if key_changed(old, new):
            text = f"The key of {_quoted(new)} changes under {under}. "
            found.append(
                Consequence(f"{text}Scores stay until an instructor regrades.", weighty=True)
            )
        elif old.prompt != new.prompt:
            found.append(Consequence(f"{_quoted(new)} is reworded and keeps its {under}."))
    for pk in filter(answers.get, before):
        text = f"{_quoted(before[pk])} leaves the quiz, with {_count(answers[pk], 'answer')}. "
        text += "Earlier attempts keep it until an instructor regrades."
        found.append(Consequence(text, weighty=True))
    return found


def _for_rules(lesson: Lesson, document: Document) -> list[Consequence]:
    if lesson.published is None:
        return []
    found = []
    old, new = lesson.published.rules, document.front.quiz
    if old.pass_mark != new.pass_mark and lesson.attempts.exists():
        found.append(Consequence("The new pass mark applies to attempts from now on."))
    if old.weight != new.weight and lesson.attempts.exists():
        found.append(Consequence("The new weight changes every learner's grade at once."))
    if new.attempts and new.attempts != old.attempts:
        spent = lesson.attempts.filter(number=new.attempts, learner__isnull=False).count()
        if spent:
            text = f"The limit of {_count(new.attempts, 'attempt')} is already reached by "
            found.append(Consequence(f"{text}{_count(spent, 'learner')}.", weighty=True))
    if under_way := lesson.attempts.open().count():
        text = (
            f"{_count(under_way, 'attempt')} under way will finish on the questions as they were."
        )
        found.append(Consequence(text))
    if completed := lesson.completions.count():
        text = f"The lesson stays complete for {_count(completed, 'learner')}."
        found.append(Consequence(text))
    return found
