"""A class's page, and what is done there to the class, its join link and its learners."""

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, QuerySet
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.links import absolute_url, is_local_only
from accounts.models import User
from courses.forms import read_id
from courses.models import CourseClass, Role
from jobs.models import Job
from jobs.running import Busy, start
from jobs.views import follow
from teaching.access import Scope, get_course_scope, get_scope
from teaching.classes.join_links import (
    make_join_link,
    replace_join_link,
    revoke_join_link,
    working_token,
)
from teaching.classes.members import move_learners, put_back, remove_learners, unused_invitations
from teaching.cohorts import Cohort
from teaching.forms import ClassForm
from teaching.rosters.forms import RosterForm
from teaching.tasks import simulate
from teaching.views.confirming import fingerprint, is_confirmed

LEARNER, INSTRUCTOR = Role.Kind.LEARNER, Role.Kind.INSTRUCTOR


def get_class(request: HttpRequest, course: str, class_id: int) -> tuple[Scope, CourseClass]:
    """The simulated class takes no real people, and has no page."""
    scope = get_scope(request, course)
    course_class = scope.get_class(class_id)
    if course_class.simulated:
        raise Http404
    return scope, course_class


def back_to(course_class: CourseClass) -> HttpResponse:
    return redirect("teaching:class", course_class.course.slug, course_class.pk)


def _members(course_class: CourseClass) -> QuerySet[Role]:
    return Cohort.of(course_class.course, [course_class.pk]).members()


def _instructors(course_class: CourseClass) -> QuerySet[User]:
    return User.objects.filter(roles__course_class=course_class, roles__kind=INSTRUCTOR)


@require_http_methods(["GET", "HEAD", "POST"])
def classes(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    form = ClassForm()
    if request.method == "POST":
        scope.need_whole_course()
        with scope.locked():
            form = ClassForm(request.POST, instance=CourseClass(course=scope.course))
            if form.is_valid():
                make_join_link(form.save(), scope.user)
                return back_to(form.instance)
    sizes = dict(scope.everyone.members().values_list("course_class").annotate(Count("user")))
    rows = [(each, sizes.get(each.pk, 0), bool(working_token(each))) for each in scope.classes]
    return render(request, "teaching/classes.html", {"scope": scope, "rows": rows, "form": form})


@never_cache
@require_safe
def class_page(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    return show_class(request, *get_class(request, course, class_id))


def show_class(
    request: HttpRequest, scope: Scope, shown: CourseClass, **forms: object
) -> HttpResponse:
    token = working_token(shown)
    members = _members(shown).order_by(Lower("user__name"), "user__email")
    context = {
        "scope": scope,
        "class": shown,
        "join_link": token and absolute_url(request, reverse("teaching:join", args=[token])),
        "local_only": is_local_only(request),
        "mail": settings.MAIL_ENABLED,
        "members": members.values_list("user", "user__name", "user__email", "student_id"),
        "removals": shown.removals.select_related("user").order_by("-removed_at"),
        "instructors": _instructors(shown),
        "invited": shown.invitations.pending().filter(kind=LEARNER).count(),
        "others": [each for each in scope.classes if each != shown and not each.simulated],
        "roster_form": RosterForm(),
        "scheduled": shown.windows.exists(),
        "name_form": ClassForm(instance=shown),
    }
    return render(request, "teaching/class.html", context | forms)


@require_POST
def join_link(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    with scope.locked():
        course_class = get_object_or_404(scope.course.classes, pk=class_id)
        token = working_token(course_class)
        if "revoke" not in request.POST:
            make_join_link(course_class, scope.user)
        elif token and request.POST["revoke"] not in ("", token):
            messages.warning(request, "That link was already revoked. This is a newer one.")
        else:
            revoke_join_link(course_class)
            messages.success(request, "The join link no longer works. Those who joined stay.")
    return back_to(course_class)


@require_POST
def rename(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    scope.need_whole_course()
    with scope.locked():
        today = get_object_or_404(scope.course.classes, pk=class_id)
        form = ClassForm(request.POST, instance=today)
        if form.is_valid():
            messages.success(request, f"The class is now called {form.save()}.")
            return back_to(course_class)
    return show_class(request, scope, course_class, name_form=form)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    scope.need_whole_course()
    with transaction.atomic():
        # Nobody joins, and nothing is added, between the count and the deletion.
        course_class = get_object_or_404(scope.course.classes.select_for_update(), pk=class_id)
        if _members(course_class).exists():
            messages.error(request, "Move or remove this class’s learners first.")
            return back_to(course_class)
        losses = {
            "invitations": course_class.invitations.pending().count(),
            "join_link": working_token(course_class),
            "schedule": course_class.windows.count(),
            "instructors": sorted(user.display_name for user in _instructors(course_class)),
            "removals": course_class.removals.count(),
        }
        if is_confirmed(request, losses):
            course_class.delete()
            messages.success(request, f"{course_class} is deleted.")
            return redirect("teaching:classes", course)
    context = {"scope": scope, "class": course_class, "confirm": fingerprint(losses), **losses}
    return render(request, "teaching/delete_class.html", context)


@require_POST
def members(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    with scope.locked():
        if "put_back" in request.POST:
            return _put_back(request, course_class)
        ids = [read_id(text) for text in request.POST.getlist("learner")]
        ticked = course_class.roles.filter(kind=LEARNER, user_id__in=ids)
        if not ids:
            messages.error(request, "Tick at least one learner first.")
        elif not ticked.exists():
            messages.info(request, "The learners that you ticked are no longer in this class.")
        elif "remove" in request.POST:
            return _remove(request, scope, course_class, ticked)
        else:
            target = scope.get_class(read_id(request.POST.get("to", "")))
            if target.simulated:
                raise Http404
            count = move_learners(ticked, target)
            messages.success(request, f"{count} learner{pluralize(count)} moved to {target}.")
    return back_to(course_class)


def _remove(
    request: HttpRequest, scope: Scope, course_class: CourseClass, ticked: QuerySet[Role]
) -> HttpResponse:
    shown = ticked.select_related("user").order_by("user__name", "user__email")
    has_link = bool(working_token(course_class))
    state = sorted(role.pk for role in shown), has_link
    if is_confirmed(request, state):
        count = remove_learners(course_class, [role.user_id for role in shown])
        outcome = "Their work is kept, and you can put them back."
        messages.success(request, f"{count} learner{pluralize(count)} removed. {outcome}")
        if has_link and request.POST.get("replace"):
            replace_join_link(course_class)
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
    removal = course_class.removals.filter(pk=read_id(request.POST["put_back"])).first()
    if removal:
        put_back(removal)
        messages.success(request, f"{removal.user.display_name} is back in {course_class}.")
    else:
        messages.info(request, "That learner has already been put back, or joined another class.")
    return back_to(course_class)


@require_POST
def simulated(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_course_scope(request, course)
    remove, report = "remove" in request.POST, reverse("teaching:report", args=[course])
    if not (remove or scope.cohort.lessons):
        messages.error(request, "This course has no published lessons to simulate results for.")
        return redirect(report)
    job = Job(
        user=scope.user,
        title="Removing the simulated class" if remove else "Adding a simulated class",
        subject=f"simulated class {scope.course.pk}",
        arguments={"course": scope.course.pk, "remove": remove},
        next_url=report,
        back_url=report,
        if_broken=f"The simulated class could not be {'removed' if remove else 'made'}. Try again.",
    )
    try:
        return follow(request, start(simulate, job))
    except Busy:
        messages.error(request, "The simulated class is being changed. Try again in a minute.")
        return redirect(report)
