"""Moving a class's learners, removing them, and putting them back."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from courses.locks import lock_course
from courses.models import CourseClass, Role
from quizzes.deadlines import follow_closes
from teaching.access import Scope
from teaching.classes.join_links import replace_join_link, working_token
from teaching.classes.members import put_back, remove_learners, unused_invitations
from teaching.views.classes import back_to, get_class
from teaching.views.confirming import fingerprint, ids_in, is_confirmed


@require_POST
def members(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    with transaction.atomic():
        lock_course(scope.course)
        if "put_back" in request.POST:
            return _put_back(request, course_class)
        ids = ids_in(request, "learner")
        ticked = course_class.roles.filter(kind=Role.Kind.LEARNER, user_id__in=ids)
        if not ids:
            messages.error(request, "Tick at least one learner first.")
        elif not ticked.exists():
            messages.info(request, "The learners that you ticked are no longer in this class.")
        elif "remove" in request.POST:
            return _remove(request, scope, course_class, ids)
        else:
            target = scope.get_class(request.POST.get("to", ""))
            if target.simulated:
                raise Http404
            count = ticked.update(course_class=target)
            follow_closes(scope.course, course_class=target)
            messages.success(request, f"{count} learner{pluralize(count)} moved to {target}.")
    return back_to(course_class)


def _remove(
    request: HttpRequest, scope: Scope, course_class: CourseClass, ids: list[int]
) -> HttpResponse:
    ticked = course_class.roles.filter(kind=Role.Kind.LEARNER, user_id__in=ids)
    shown = ticked.select_related("user").order_by("user__name", "user__email")
    has_link = bool(working_token(course_class))
    state = sorted(role.pk for role in shown), has_link
    if is_confirmed(request, state):
        count = remove_learners(course_class, ids)
        outcome = "Their work is kept, and you can put them back."
        messages.success(request, f"{count} learner{pluralize(count)} removed. {outcome}")
        if has_link and request.POST.get("replace"):
            replace_join_link(course_class, scope.user)
            messages.info(request, "The class has a new join link, for those yet to join.")
        return back_to(course_class)
    context = {
        "scope": scope,
        "class": course_class,
        "roles": shown,
        "invitations": unused_invitations(scope.course, ticked).count(),
        "has_link": has_link,
        "confirm": fingerprint(state),
    }
    return render(request, "teaching/remove_learners.html", context)


def _put_back(request: HttpRequest, course_class: CourseClass) -> HttpResponse:
    removal = course_class.removals.filter(pk__in=ids_in(request, "put_back")).first()
    if removal:
        put_back(removal)
        messages.success(request, f"{removal.user.display_name} is back in {course_class}.")
    else:
        messages.info(request, "That learner has already been put back, or joined another class.")
    return back_to(course_class)
