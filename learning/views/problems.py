from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods

from accounts.views import SignedInRequest
from courses.forms import read_id
from learning.access import get_lesson
from learning.forms import ProblemForm
from learning.problems import TooMany, send_report, unread_replies


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def report(request: SignedInRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Shows nothing of the question, since the address could name one that was never asked."""
    lesson = get_lesson(request, course_slug, lesson_slug)
    form = ProblemForm(lesson, request.GET, request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.instance.learner = request.user
        try:
            send_report(form.instance)
            messages.success(request, _("Thank you. The course’s staff have your note."))
            return redirect(lesson)
        except TooMany as reason:
            form.add_error(None, str(reason))
    return render(request, "learning/report_problem.html", {"lesson": lesson, "form": form})


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def own_reports(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        shown = [read_id(text) for text in request.POST.getlist("read")]
        unread_replies(request.user.pk).filter(pk__in=shown).update(reply_read=True)
        return redirect("learning:home")
    reports = request.user.problem_reports.select_related("lesson__course", "version")
    unread = unread_replies(request.user.pk).values_list("pk", flat=True)
    return render(request, "learning/problems.html", {"reports": reports, "unread": unread})
