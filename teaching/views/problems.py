from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from learning.problems import close_report, reports_for
from teaching.access import get_staff_scope

MAX_REPLY = 2000


@require_safe
def problems(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_staff_scope(request, course)
    open_first = F("closed_at").desc(nulls_first=True)
    reports = reports_for(scope.course, scope.rights).order_by(open_first, "id")
    page = Paginator(reports, 50).get_page(request.GET.get("page"))
    return render(request, "teaching/problems.html", {"scope": scope, "page": page})


@require_http_methods(["GET", "HEAD", "POST"])
def problem(request: HttpRequest, course: str, report_id: int) -> HttpResponse:
    scope = get_staff_scope(request, course)
    report = get_object_or_404(reports_for(scope.course, scope.rights), pk=report_id)
    reply = request.POST.get("reply", "").strip()
    if len(reply) > 2 * MAX_REPLY:  # a browser counts a line break once, and sends two characters
        messages.error(request, f"An answer can have at most {MAX_REPLY:,} characters.")
    elif request.method == "POST":
        if close_report(report, reply, scope.user):
            messages.success(request, "The report is closed.")
            return redirect("teaching:problems", course)
        messages.warning(request, "Someone else has closed this report, so yours was not sent.")
        report.refresh_from_db()
    return render(
        request, "teaching/problem.html", {"scope": scope, "report": report, "reply": reply}
    )
