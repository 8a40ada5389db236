from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from authoring.forms import NewCourseForm, SettingsForm
from authoring.publishing import create_course, describe_course
from authoring.views.access import get_own_course, signed_in_user
from authoring.views.transfer import REPORT, import_upload
from courses.models import Course, Role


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
    context |= {"courses": courses.order_by("title"), "form": form}
    return render(request, "authoring/home.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_own_course(request, course_slug)
    form = SettingsForm(course, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with transaction.atomic():
            describe_course(form.save(), form.instance.description, form.document)
        messages.success(request, "The settings are saved.")
        return redirect("authoring:settings", course.slug)
    return render(request, "authoring/settings.html", {"course": course, "form": form})
