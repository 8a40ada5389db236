"""The jobs that instructors start."""

from functools import partial

from django.db import transaction
from django.template.defaultfilters import pluralize
from django_tasks import task

from courses.models import Course, Lesson
from jobs.models import Job
from jobs.running import Stopped, as_job, rights_today
from teaching.cohorts import Cohort
from teaching.models import Regrade
from teaching.regrades.applying import rescore, store_ruling
from teaching.regrades.corrected_keys import CorrectKeys
from teaching.regrades.plans import Ruling, basis_of, has_any_effect
from teaching.regrades.rulings import Accept, Void
from teaching.simulation import add_simulated_class, remove_simulated

RULINGS = {kind.__name__: kind for kind in (CorrectKeys, Void, Accept)}
QUIZ_CHANGED = "The quiz changed after that preview, so nothing was regraded."


@task
@as_job
def regrade(job: Job) -> str:
    """Once its ruling is stored it is carried through, whatever becomes of its instructor."""
    record = Regrade.objects.filter(pk=job.notes.get("regrade", 0)).first()
    if record:
        record.lesson.published = record.revision
        ruling = _ruling_of(job, record.lesson)
        with transaction.atomic():
            ruling.save()  # for a class that was made since the first run
    else:
        job.report("Looking for attempts that change")
        ruling = _ruling_of(job, _previewed_quiz(job))
        if not has_any_effect(ruling):
            return "Regraded. 0 attempts changed."
        with transaction.atomic():
            _previewed_quiz(job)
            record = store_ruling(ruling, job.user, job.arguments["reason"])
            job.note(regrade=record.pk)
    rescore(ruling, record, partial(job.report, "Learners regraded"))
    changed = record.changes.count()
    return f"Regraded. {changed} attempt{pluralize(changed)} changed."


def _previewed_quiz(job: Job) -> Lesson:
    """The quiz, if it is as the preview showed it and the user may still regrade these classes."""
    lesson = Lesson.objects.live().filter(pk=job.arguments["lesson"]).first()
    if lesson is None or basis_of(lesson) != job.arguments["basis"]:
        raise Stopped(QUIZ_CHANGED)
    rights, classes = rights_today(job, lesson.course), job.arguments["classes"]
    if not (rights.instructor or (classes and rights.taught_classes.issuperset(classes))):
        raise Stopped("You no longer teach these learners, so nothing was regraded.")
    return lesson


def _ruling_of(job: Job, lesson: Lesson) -> Ruling:
    cohort = Cohort.of(lesson.course, job.arguments["classes"])
    return RULINGS[job.arguments["kind"]].restore(cohort, lesson, job.arguments["ruling"])


@task
@as_job
def simulate(job: Job) -> str:
    course = Course.objects.filter(pk=job.arguments["course"]).first()
    if course is None:
        raise Stopped("The course has been deleted.")
    # A second run must not leave the first one's work half done.
    if not job.notes and not rights_today(job, course).instructor:
        raise Stopped("You no longer teach this course, so nothing was changed.")
    job.note(begun=True)
    if job.arguments["remove"]:
        remove_simulated(course, partial(job.report, "Learners removed"))
        return "The simulated class is gone."
    add_simulated_class(course, tally=partial(job.report, "Learners simulated"))
    return ""
