from dataclasses import replace

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from courses.locks import lock_course
from learning.grades import read_scheme, work_out
from teaching.access import Scope, get_scope
from teaching.forms import GradeRulesForm
from teaching.reports.grade_files import retired_quizzes


@require_http_methods(["GET", "HEAD", "POST"])
def grades(request: HttpRequest, course: str) -> HttpResponse:
    scope = get_scope(request, course)
    scheme = read_scheme(scope.course)
    form = _save_rules(request, scope) if request.method == "POST" else GradeRulesForm(scheme)
    if form.is_valid():
        messages.success(request, "Saved. Every grade follows at once.")
        return redirect(request.get_full_path())
    context = {
        "scope": scope,
        "form": form,
        "marks": work_out(replace(scheme, drops={}), {}).marks,
        "drops": [
            (min(scheme.drops[module_id], len(quizzes) - 1), [quiz.title for quiz in quizzes])
            for module_id, quizzes in scheme.droppable.items()
            if module_id in scheme.drops and len(quizzes) > 1
        ],
        "retired": retired_quizzes(scope.cohort, scheme),
    }
    return render(request, "teaching/grades.html", context)


@transaction.atomic
def _save_rules(request: HttpRequest, scope: Scope) -> GradeRulesForm:
    scope.need_whole_course()
    lock_course(scope.course)
    form = GradeRulesForm(read_scheme(scope.course), request.POST)
    if form.is_valid():
        form.save()
    return form
