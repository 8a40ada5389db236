"""A course's authors and instructors, under People."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from accounts.links import is_local_only
from accounts.models import UserManager
from courses.forms import read_id
from courses.models import Role
from teaching.access import Scope, get_staff_scope
from teaching.classes.invitations import invite
from teaching.classes.leavers import remove_staff, replace_links, try_removing
from teaching.forms import StaffForm
from teaching.rosters.people import Person
from teaching.views.confirming import fingerprint, is_confirmed
from teaching.views.invitations import send, with_links

AUTHOR, INSTRUCTOR = Role.Kind.AUTHOR, Role.Kind.INSTRUCTOR


def _get_managed(request: HttpRequest, course: str) -> tuple[Scope, list[str]]:
    """Authors manage authors, and instructors instructors: nobody hands out what they lack."""
    scope = get_staff_scope(request, course)
    if not scope.rights.author:
        scope.need_whole_course()
    held = {INSTRUCTOR: scope.rights.instructor, AUTHOR: scope.rights.author}
    return scope, [kind for kind, holds in held.items() if holds]


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def people(request: HttpRequest, course: str) -> HttpResponse:
    scope, kinds = _get_managed(request, course)
    roles = [(kind, f"{kind.title()} of the course") for kind in kinds]
    if scope.rights.instructor:
        roles += [(str(c.pk), f"Instructor of {c}") for c in scope.classes if not c.simulated]
    data = request.POST if request.method == "POST" else None
    form = StaffForm(roles, data, initial={"role": request.GET.get("role")})
    if form.is_valid():
        role, email = form.cleaned_data["role"], form.cleaned_data["email"]
        kind, of_class = (role, None) if role in kinds else (INSTRUCTOR, scope.get_class(int(role)))
        person = Person(UserManager.normalize_email(email))
        if new := invite([person], kind, scope.course, of_class, scope.user):
            send(request, new)
        else:
            messages.info(request, f"{person.email} had already joined or been invited.")
        return redirect(request.path)

    staff = scope.course.roles.filter(kind__in=[AUTHOR, *kinds])
    pending = scope.course.invitations.pending().filter(kind__in=kinds)
    context = {
        "scope": scope,
        "form": form,
        "kinds": kinds,
        "staff": staff.select_related("user", "course_class").order_by("kind", "user__name"),
        "pending": with_links(request, pending.select_related("course_class", "invited_by")),
        "local_only": is_local_only(request),
    }
    return render(request, "teaching/people.html", context)


@require_POST
def remove(request: HttpRequest, course: str) -> HttpResponse:
    scope, kinds = _get_managed(request, course)
    if "revoke" in request.POST:
        scope.course.invitations.filter(kind__in=kinds, pk=read_id(request.POST["revoke"])).delete()
        messages.success(request, "That invitation no longer works.")
        return redirect("teaching:people", course)
    role_id = read_id(request.POST.get("role", ""))
    role = get_object_or_404(scope.course.roles, kind__in=kinds, pk=role_id)
    if role.user == scope.user and not scope.user.is_superuser and not role.course_class:
        messages.error(request, f"Ask another {role.kind}, or an administrator, to remove you.")
        return redirect("teaching:people", course)
    with scope.locked():
        ending, seen = try_removing(role)
        state = [(len(links.invitations), links.classes) for links in (ending, seen)]
        if confirmed := is_confirmed(request, state):
            remove_staff(role)
    if confirmed:
        messages.success(request, f"{role.user.display_name} is no longer an {role.kind} here.")
        if request.POST.get("replace"):
            replace_links(seen)
            messages.info(request, "Each class’s page has its new links. Hand them out again.")
        return redirect("teaching:people", course)
    context = {
        "scope": scope,
        "role": role,
        "ending": ending,
        "seen": seen,
        "confirm": fingerprint(state),
    }
    return render(request, "teaching/remove_staff.html", context)
