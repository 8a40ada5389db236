from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from authoring.checks.targets import check_hidden_links
from authoring.editing.links import hidden_lessons
from authoring.forms import DeleteCourseForm, NewCourseForm, SettingsForm
from authoring.publishing import create_course, describe_course
from authoring.views.access import get_own_course, posting, signed_in_user
from authoring.views.transfer import REPORT, import_upload
from courses.access import rights_in
from courses.deleting import delete_course
from courses.models import Course, Role
from courses.paths import CourseFiles

STATES = {
    "archive": "The course is archived. Learners' records are kept.",
    "restore": "The course is restored.",
}


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    courses = Course.objects.all()
    if not user.is_superuser:
        courses = courses.filter(pk__in=user.roles.filter(kind=Role.Kind.AUTHOR).values("course"))
        if not courses.exists():
            raise PermissionDenied("Only authors can write courses. Ask one for an invitation.")
    context = import_upload(request, None)
    if "HX-Request" in request.headers:
        return render(request, REPORT, context)
    form = NewCourseForm(request.POST if "title" in request.POST else None)
    if form.is_valid():
        try:
            create_course(form.instance, user)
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
    with posting(request, course) as data:
        if state in STATES:
            Course.objects.filter(pk=course.pk).update(archived=state == "archive")
            messages.success(request, STATES[state])
            return redirect("authoring:settings", course.slug)
        form = SettingsForm(course, data)
        if form.is_valid():
            describe_course(form.save(), form.instance.description, form.document)
            messages.success(request, "The settings are saved.")
            files, hidden = CourseFiles(course), hidden_lessons(course)
            for problem in check_hidden_links(form.document, "README.md", files, hidden):
                messages.warning(request, problem.message)
            return redirect("authoring:settings", course.slug)
    return render(request, "authoring/settings.html", {"course": course, "form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, course_slug: str) -> HttpResponse:
    course, user = get_own_course(request, course_slug), signed_in_user(request)
    members = course.roles.filter(kind=Role.Kind.LEARNER, course_class__simulated=False).count()
    # A class's grades are its instructors' to give up. An author cannot even see them.
    allowed = not members or rights_in(request, course).instructor
    form = DeleteCourseForm(course, request.POST if request.method == "POST" else None)
    if allowed and form.is_valid():
        delete_course(course)
        messages.success(request, f"“{course}” is deleted.")
        still_author = user.is_superuser or user.roles.filter(kind=Role.Kind.AUTHOR).exists()
        return redirect("authoring:home" if still_author else "learning:home")
    context = {"course": course, "form": form, "members": members, "allowed": allowed}
    return render(request, "authoring/delete.html", context)
