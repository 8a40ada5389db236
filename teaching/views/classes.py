from collections import Counter

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.links import absolute_url, is_local_only
from accounts.models import User
from courses.models import CourseClass, Role
from teaching.access import Scope, get_scope
from teaching.cohorts import Cohort
from teaching.downloads import as_text, csv_line, csv_response
from teaching.forms import ClassForm, DueDatesForm, RosterForm
from teaching.invitations import invite
from teaching.models import new_token
from teaching.standings import blank_standings
from teaching.views.sending import ids_in, send, with_links

LEARNER, INSTRUCTOR = Role.Kind.LEARNER, Role.Kind.INSTRUCTOR


def _get_class(request: HttpRequest, course: str, class_id: int) -> tuple[Scope, CourseClass]:
    """The simulated class takes no real people, and has no page."""
    scope = get_scope(request, course)
    course_class = scope.get_class(class_id)
    if course_class.simulated:
        raise Http404
    return scope, course_class


def _members(course_class: CourseClass) -> QuerySet[User]:
    return Cohort.of(course_class.course, [course_class.pk]).learners()


def _back(course_class: CourseClass) -> HttpResponse:
    return redirect("teaching:class", course_class.course.slug, course_class.pk)


@require_http_methods(["GET", "HEAD", "POST"])
def classes(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    form = ClassForm()
    if request.method == "POST":
        scope.need_whole_course()
        form = ClassForm(request.POST, instance=CourseClass(course=scope.course))
        if form.is_valid():
            # Two copies of the request make one class.
            new = scope.course.classes.get_or_create(
                name=form.cleaned_data["name"], defaults={"join_token": new_token()}
            )
            return _back(new[0])
    sizes = Counter(standing.class_id for standing in blank_standings(scope.everyone))
    rows = [(each, sizes[each.pk]) for each in scope.classes]
    return render(request, "teaching/classes.html", {"scope": scope, "rows": rows, "form": form})


@never_cache
@require_safe
def class_page(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    return _show(request, *_get_class(request, course, class_id))


def _show(request: HttpRequest, scope: Scope, shown: CourseClass, **forms: object) -> HttpResponse:
    join_path = shown.join_token and reverse("teaching:join", args=[shown.join_token])
    context = {
        "scope": scope,
        "class": shown,
        "join_link": join_path and absolute_url(request, join_path),
        "local_only": is_local_only(request),
        "mail": settings.MAIL_ENABLED,
        "members": _members(shown).order_by(Lower("name"), "email"),
        "instructors": User.objects.filter(roles__course_class=shown, roles__kind=INSTRUCTOR),
        "invited": shown.invitations.pending().filter(kind=LEARNER).count(),
        "others": [each for each in scope.classes if each != shown and not each.simulated],
        "roster_form": RosterForm(),
        "due_form": DueDatesForm(shown),
        "name_form": ClassForm(initial={"name": shown.name}),
    }
    return render(request, "teaching/class.html", context | forms)


@require_POST
def join_link(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    _, course_class = _get_class(request, course, class_id)
    if "revoke" in request.POST:
        course_class.join_token = ""
        messages.success(request, "The join link no longer works. Those who joined stay.")
    else:
        course_class.join_token = course_class.join_token or new_token()
    course_class.save(update_fields=["join_token"])
    return _back(course_class)


@require_POST
def roster(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    form = RosterForm(request.POST, request.FILES)
    if not form.is_valid():
        return _show(request, scope, course_class, roster_form=form)
    people, skipped = form.roster.people, form.roster.skipped
    send(request, invite(people, LEARNER, scope.course, course_class, scope.user), len(people))
    if skipped:
        messages.warning(request, f"Left out, with no address: {'; '.join(skipped)[:300]}")
    return redirect("teaching:invitations", course, class_id)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def invitations(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    pending = course_class.invitations.pending().filter(kind=LEARNER)
    if request.method == "POST":
        pending.filter(pk__in=ids_in(request, "revoke")).delete()
        messages.success(request, "That invitation no longer works.")
        return redirect(request.path)
    context = {"rows": with_links(request, pending), "local_only": is_local_only(request)}
    return render(
        request, "teaching/sheet.html", {"scope": scope, "class": course_class, **context}
    )


@require_safe
def invitations_csv(request: HttpRequest, course: str, class_id: int) -> StreamingHttpResponse:
    _, course_class = _get_class(request, course, class_id)
    pending = with_links(request, course_class.invitations.pending().filter(kind=LEARNER))
    rows = [(as_text(each.name), as_text(each.email), link) for each, link in pending]
    lines = map(csv_line, [("name", "email", "link"), *rows])
    return csv_response(f"{course}-invitations.csv", lines)


@require_POST
def due_dates(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    form = DueDatesForm(course_class, request.POST)
    if not form.is_valid():
        return _show(request, scope, course_class, due_form=form)
    with transaction.atomic():
        form.save()
    messages.success(request, "The due dates are saved.")
    return _back(course_class)


@require_POST
def members(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    ticked = course_class.roles.filter(kind=LEARNER, user_id__in=ids_in(request, "learner"))
    if "remove" in request.POST:
        count, outcome = ticked.delete()[0], "removed. Their work is kept"
        if course_class.join_token:
            outcome += ", and the join link lets them back in until you revoke it"
    else:
        target = scope.get_class(request.POST.get("to", ""))
        if target.simulated:
            raise Http404
        count, outcome = ticked.update(course_class=target), f"moved to {target}"
    if count:
        messages.success(request, f"{count} learner{pluralize(count)} {outcome}.")
    else:
        messages.error(request, "Tick at least one learner first.")
    return _back(course_class)


@require_POST
def rename(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    scope.need_whole_course()
    form = ClassForm(request.POST, instance=scope.course.classes.get(pk=class_id))
    if not form.is_valid():
        return _show(request, scope, course_class, name_form=form)
    messages.success(request, f"The class is now called {form.save()}.")
    return _back(course_class)


@require_POST
def delete(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = _get_class(request, course, class_id)
    scope.need_whole_course()
    if _members(course_class).exists():
        messages.error(request, "Move or remove this class’s learners first.")
        return _back(course_class)
    course_class.delete()
    messages.success(request, f"{course_class} is deleted.")
    return redirect("teaching:classes", course)
