"""A learner's latest code for each exercise, as text. It never runs for an instructor."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from teaching.access import get_scope
from teaching.reports.labs import live_labs


@require_safe
def code(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    person = get_object_or_404(scope.everyone.learners(), pk=learner_id)
    here = {"lesson__course": scope.course}
    work = {(each.lesson_id, each.exercise): each for each in person.exercise_work.filter(**here)}
    solved = set(person.lab_attempts.filter(success=True, **here).values_list("lesson_id", "lab"))
    rows = [
        {"lab": lab, "work": work[key], "solved": key in solved}
        for key, lab in live_labs(scope.everyone).items()
        if key in work
    ]
    return render(request, "teaching/code.html", {"scope": scope, "person": person, "rows": rows})
