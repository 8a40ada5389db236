"""The jobs that instructors start."""

from contextlib import suppress
from functools import partial

from django.db import transaction
from django.template.defaultfilters import pluralize
from django_tasks import task

from courses.models import Course, Lesson
from jobs.models import Job
from jobs.running import Busy, Stopped, as_job, rights_today, start
from quizzes.marking import lock_rulings
from teaching.models import Regrade, ScoreChange
from teaching.regrades.applying import finish_regrades, restore, store_ruling
from teaching.regrades.plans import basis_of, plans_for
from teaching.simulation import add_simulated_class, remove_simulated


def regrade_job(lesson: Lesson, **arguments: object) -> Job:
    return Job(
        title=f"Regrading {lesson}",
        subject=f"quiz {lesson.pk}",
        arguments={"lesson": lesson.pk, **arguments},
        if_broken="The regrade stopped on an error. If it had begun, it will finish by itself.",
    )


@task
@as_job
def regrade(job: Job) -> str:
    """Once its ruling is stored it is carried through, whatever becomes of its instructor."""
    finish = partial(
        finish_regrades, job.arguments["lesson"], partial(job.report, "Learners regraded")
    )
    finish()  # whatever was cut off, be it this job's own work
    if "regrade" not in job.notes:
        job.report("Looking for attempts that change")
        ruling = restore(_previewed_quiz(job), job.arguments["ruling"])
        # Every attempt is tried first, so that one that cannot be marked stops it all.
        affected = sum(len(plan.learner_ids) for plan in plans_for(ruling))
        if affected or ruling.is_new:
            with transaction.atomic():
                lock_rulings(ruling.lesson.pk, to_change=True)
                _previewed_quiz(job)
                job.note(regrade=store_ruling(ruling, job.user, job.arguments["reason"]).pk)
            finish()
    changed = ScoreChange.objects.filter(regrade=job.notes.get("regrade")).count()
    return f"Regraded. {changed} attempt{pluralize(changed)} changed."


def _previewed_quiz(job: Job) -> Lesson:
    """The quiz, if it is as the preview showed it and the user may still regrade these classes."""
    lesson = Lesson.objects.live().filter(pk=job.arguments["lesson"]).first()
    if lesson is None or basis_of(lesson) != job.arguments["basis"]:
        raise Stopped("The quiz changed after that preview, so nothing was regraded.")
    rights, classes = rights_today(job, lesson.course), job.arguments["ruling"]["classes"]
    if not (rights.instructor or (classes and rights.taught_classes.issuperset(classes))):
        raise Stopped("You no longer teach these learners, so nothing was regraded.")
    return lesson


def resume_regrades() -> None:
    """Give a new job to each unfinished regrade whose last one has failed or was given up."""
    for unfinished in Regrade.objects.unfinished():
        job = regrade_job(unfinished.lesson)
        job.notes = {"regrade": unfinished.pk}
        with suppress(Busy), transaction.atomic():
            start(regrade, job)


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
