"""The pages behind join links and invitations. Opening one changes nothing."""

from datetime import datetime
from typing import Any

from allauth.account.utils import perform_login
from django.contrib import messages
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.languages import chosen_language
from accounts.models import User
from courses.access import rights_in
from courses.models import Course, CourseClass, Role
from teaching.classes.invitations import accept, accept_as_new_user, has_account
from teaching.classes.join_links import is_held, is_shut_out, join_by_link, working_token
from teaching.classes.members import late_attempts, removed_since
from teaching.forms import NewAccountForm
from teaching.models import Invitation

WELCOMES: dict[str, Any] = {
    Role.Kind.LEARNER: _("You are in %(place)s."),
    Role.Kind.INSTRUCTOR: _("You are an instructor of %(place)s."),
    Role.Kind.AUTHOR: _("You are an author of %(place)s."),
}


def _dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "teaching/dead_link.html", status=404)


def _shut_out(request: HttpRequest, reason: str) -> HttpResponse:
    return render(request, "teaching/shut_out.html", {"reason": reason}, status=403)


def _why_not_by_link(user: User, course_class: CourseClass) -> str:
    if is_shut_out(user, course_class):
        return "removed"
    if is_held(user, course_class):
        return "held"
    return "late" if late_attempts(user, course_class).exists() else ""


def _why_not_by_invitation(user: User, course_class: CourseClass, made_at: datetime) -> str:
    """An instructor who invites them after either has decided to have them all the same."""
    if removed_since(user, course_class.course, made_at):
        return "removed"
    late = late_attempts(user, course_class).filter(started_at__gt=made_at)
    return "late" if late.exists() else ""


def _about_class(request: HttpRequest, course_class: CourseClass) -> dict[str, object]:
    rights = rights_in(request, course_class.course)
    present = CourseClass.objects.filter(pk=rights.class_id).first() if rights.class_id else None
    return {"class": course_class, "is_staff": rights.staff, "present_class": present}


def _welcome(request: HttpRequest, course: Course, kind: str, place: CourseClass | None) -> str:
    """Say what they have become, and return the address to start at."""
    messages.success(request, WELCOMES[kind] % {"place": place or course})
    if kind == Role.Kind.INSTRUCTOR:
        return reverse("teaching:report", args=[course.slug])
    return course.get_absolute_url()


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    course_class = CourseClass.objects.filter(join_token=token, simulated=False).first()
    if course_class is None or course_class.course.archived or not working_token(course_class):
        return _dead_link(request)
    course, about = course_class.course, _about_class(request, course_class)
    if isinstance(request.user, User) and not about["is_staff"]:
        if reason := _why_not_by_link(request.user, course_class):
            return _shut_out(request, reason)
        if request.method == "POST":
            join_by_link(request.user, course_class)
            return redirect(_welcome(request, course, Role.Kind.LEARNER, course_class))
    return render(request, "teaching/join.html", {"course": course, **about})


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = Invitation.objects.pending().filter(token=token).first()
    if found is None or (found.course.archived and found.kind == Role.Kind.LEARNER):
        return _dead_link(request)
    context: dict[str, object] = {"invitation": found, "course": found.course}
    if found.course_class and found.kind == Role.Kind.LEARNER:
        context |= _about_class(request, found.course_class)
        if isinstance(request.user, User) and not context["is_staff"]:
            reason = _why_not_by_invitation(request.user, found.course_class, found.created_at)
            if reason:
                return _shut_out(request, reason)
    posted, role = request.method == "POST", (found.course, found.kind, found.course_class)
    try:
        if isinstance(request.user, User):
            if posted and not context.get("is_staff"):
                accept(found, request.user)
                return redirect(_welcome(request, *role))
        elif not has_account(found):
            form = NewAccountForm(request.POST if posted else None, initial={"name": found.name})
            if form.is_valid():
                name, password = form.cleaned_data["name"], form.cleaned_data["password1"]
                user = accept_as_new_user(found, name, password)
                user.language = chosen_language(request)
                user.save(update_fields=["language"])
                start = _welcome(request, *role)
                return perform_login(request, user, redirect_url=start, signup=True)
            context["form"] = form
    except (Invitation.DoesNotExist, IntegrityError):
        # Another request used the link, or the address, at the same moment.
        return redirect(request.path)
    return render(request, "teaching/join.html", context)
