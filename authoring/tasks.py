"""The jobs that authors start."""

from datetime import date

from django_tasks import task

from authoring.copying import copy_course
from authoring.deleting import delete_content, delete_course, may_delete
from authoring.publishing import may_create_courses, refresh_renderings
from authoring.staging import abandoned_stages
from authoring.sync.report import Report
from authoring.uploads import Upload
from courses.models import Course
from jobs.models import Job
from jobs.running import Stopped, as_job, rights_today, upload_of, user_today


@task
@as_job
def import_upload(job: Job) -> str:
    if "report" in job.notes:  # The first run was cut off after it had changed the course.
        refresh_renderings()
        return ""

    def seal(report: Report) -> None:
        _course_to_change(job)
        job.note(report=upload.html(report))

    course = _course_to_change(job)
    job.report("Reading the files")
    upload = Upload(job.arguments["name"], upload_of(job), job.arguments["form"])
    job.note(report=upload.bring_in(course, job.user, job.report, seal))
    return ""


def _course_to_change(job: Job) -> Course | None:
    """None stands for a new one."""
    if job.arguments["course"] is None:
        if may_create_courses(user_today(job)):
            return None
        raise Stopped("You are no longer an author, so nothing was imported.")
    course = Course.objects.filter(pk=job.arguments["course"]).first()
    if course is None or not rights_today(job, course).author:
        raise Stopped("You are no longer an author of that course, so nothing was imported.")
    return course


@task
@as_job
def delete(job: Job) -> str:
    if course := Course.objects.filter(pk=job.arguments["course"]).first():
        if not job.notes:
            if not (course.archived and may_delete(course, rights_today(job, course))):
                raise Stopped("The course or your role in it has changed, so it was not deleted.")
            job.note(begun=True)
        delete_course(course, job.report)
    return f"“{job.arguments['title']}” is deleted."


@task
def clear_stages() -> None:
    for course in abandoned_stages():
        delete_content(course)


@task
@as_job
def copy(job: Job) -> str:
    title, slug, day = (job.arguments[name] for name in ("title", "slug", "starts_on"))
    old = Course.objects.filter(pk=job.arguments["course"]).first()

    def check_rights() -> None:
        if old is None or not rights_today(job, old).instructor:
            raise Stopped("You are no longer an instructor of that course, so it was not copied.")

    def seal() -> None:
        check_rights()
        if job.arguments["close_old"]:
            Course.objects.filter(pk=job.arguments["course"]).update(access=Course.Access.INVITED)
        job.note(copied=True)

    if not job.notes:
        check_rights()
        assert old
        for cut_off in Course.objects.filter(slug=slug, staging__copy_of=old):
            delete_content(cut_off)
        if Course.objects.filter(slug=slug).exists():
            raise Stopped("Another course has taken that address. Choose another.")
        copy_course(old, title, slug, day and date.fromisoformat(day), job.report, seal)
    return f"“{title}” is ready. Invite its learners under Classes."
