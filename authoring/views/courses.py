"""An author's list of courses, and each course's settings and deletion."""

from django.contrib import messages
from django.db import IntegrityError
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from accounts.models import User
from authoring import tasks
from authoring.checks.targets import check_hidden_links
from authoring.course_history import restore_version
from authoring.deleting import may_delete, members_of
from authoring.editing.links import hidden_lessons
from authoring.forms import DeleteCourseForm, NewCourseForm, SettingsForm
from authoring.publishing import create_course
from authoring.views.access import (
    get_own_course,
    get_own_courses,
    posted_id,
    posting,
    signed_in_user,
)
from authoring.views.transfer import answer_import, import_form
from courses.access import rights_in
from courses.links import CourseFiles
from courses.models import Course, Role
from jobs.models import Job
from jobs.running import Busy, start
from jobs.views import follow

STATES = {
    "archive": "The course is archived. Learners' records are kept.",
    "restore": "The course is restored.",
}


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    courses = get_own_courses(request)
    context = import_form(request, None)
    if response := answer_import(request, context):
        return response
    form = NewCourseForm(request.POST if "title" in request.POST else None)
    if form.is_valid():
        try:
            create_course(form.instance, signed_in_user(request))
            return redirect("authoring:outline", form.instance.slug)
        except IntegrityError:
            form.add_error("slug", form.fields["slug"].error_messages["unique"])
    courses = courses.annotate(lesson_count=Count("lessons", filter=Q(lessons__archived=False)))
    context |= {"courses": courses.order_by("archived", "title"), "form": form}
    return render(request, "authoring/home.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    state = request.POST.get("state", "")
    if state in STATES:
        Course.objects.filter(pk=course.pk).update(archived=state == "archive")
        messages.success(request, STATES[state])
        return redirect("authoring:settings", course.slug)
    if "earlier" in request.POST:
        return _restore(request, course)
    with posting(request, course) as data:
        form = SettingsForm(course, data, request.FILES or None)
        if form.is_valid():
            form.save()
            messages.success(request, "The settings are saved.")
            files, hidden = CourseFiles(course), hidden_lessons(course)
            for problem in check_hidden_links(form.document, files, hidden):
                messages.warning(request, problem.message)
            return redirect("authoring:settings", course.slug)
    earlier = course.earlier_versions.select_related("cover")
    context = {"course": course, "form": form, "earlier": earlier}
    return render(request, "authoring/settings.html", context)


def _restore(request: HttpRequest, course: Course) -> HttpResponse:
    with posting(request, course):
        # After a second press it has left the history already.
        if version := course.earlier_versions.filter(pk=posted_id(request, "earlier")).first():
            restore_version(version)
            messages.success(request, "It is restored. What it replaced is in the history.")
    return redirect("authoring:settings", course.slug)


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, course_slug: str) -> HttpResponse:
    course, user = get_own_course(request, course_slug), signed_in_user(request)
    allowed = may_delete(course, rights_in(request, course))
    form = DeleteCourseForm(course, request.POST if request.method == "POST" else None)
    if allowed and form.is_valid():
        return _delete(request, course, user)
    context = {"course": course, "form": form, "members": members_of(course), "allowed": allowed}
    return render(request, "authoring/delete.html", context)


def _delete(request: HttpRequest, course: Course, user: User) -> HttpResponse:
    Course.objects.filter(pk=course.pk).update(archived=True)
    others = user.roles.filter(kind=Role.Kind.AUTHOR).exclude(course=course)
    home = reverse("authoring:home" if user.is_superuser or others.exists() else "learning:home")
    job = Job(
        user=user,
        title=f"Deleting “{course}”",
        subject=f"course {course.pk}",
        arguments={"course": course.pk, "title": course.title},
        next_url=home,
        back_url=home,
        if_broken=f"“{course}” is archived and only partly deleted. Delete it again.",
    )
    try:
        return follow(request, start(tasks.delete, job))
    except Busy:
        messages.info(request, "Someone else is already deleting this course.")
        return redirect(home)
