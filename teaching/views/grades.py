from dataclasses import replace

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from courses.locks import lock_course
from learning.grades import read_scheme, work_out
from learning.models import Excusal
from teaching.access import Scope, get_scope
from teaching.grade_forms import GradeRulesForm
from teaching.reports.downloads import csv_response
from teaching.reports.grade_files import canvas_lines, grade_lines, moodle_lines, retired_quizzes

FILES = {"grades": grade_lines, "grades-canvas": canvas_lines, "grades-moodle": moodle_lines}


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


@require_safe
def grades_csv(request: HttpRequest, course: str, name: str) -> StreamingHttpResponse:
    return csv_response(f"{course}-{name}.csv", FILES[name](get_scope(request, course).cohort))


@require_POST
def excuse(request: HttpRequest, course: str, learner_id: int, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    person = get_object_or_404(scope.everyone.learners(), pk=learner_id)
    quiz = scope.get_quiz(lesson)
    if "undo" in request.POST:
        Excusal.objects.filter(learner=person, lesson=quiz).delete()
        messages.success(request, f"“{quiz}” counts for {person.display_name} again.")
    else:
        Excusal.objects.get_or_create(learner=person, lesson=quiz)
        messages.success(request, f"{person.display_name} is excused from “{quiz}”.")
    return redirect(reverse("teaching:learner", args=[course, learner_id]))
