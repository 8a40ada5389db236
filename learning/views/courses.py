import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from courses.access import (
    get_course,
    outline_for,
    rights_in,
    timetable_for,
)
from courses.labels import fill_labels
from courses.published import overview_of
from learning.outline import course_modules
from learning.problems import open_reports
from learning.quiz_display import running_clocks
from learning.sharing import course_tags
from quizzes.readiness import readiness_of

# A description's first paragraph, if only its title's anchor stands before it.
OPENING = re.compile(r'(<span id="[^"]*"></span>)?\s*<p\b.*?</p>', re.S)
COMING = 4  # events on the course page


@require_safe
@cache_control(private=True, no_store=True)
def course(request: HttpRequest, course_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    rights, outline = rights_in(request, course), outline_for(request, course)
    url, learner_id = course.get_absolute_url(), request.user.pk
    timetable, overview = timetable_for(request, course), overview_of(course)
    began_timed_quiz = any(str(id_) in outline.standing.quizzes for id_ in overview.timed)
    description = fill_labels(course.description_html)
    opening = OPENING.match(description)
    context: dict[str, Any] = {
        "course": course,
        "course_url": url,
        "tags": course_tags(request, course),
        "overview": overview,
        "opening": SafeString(opening[0] if opening else ""),
        "about": SafeString(description[opening.end() if opening else 0 :].strip()),
        "rights": rights,
        "outline": outline,
        "modules": course_modules(course, url, outline, timetable),
        "coming": timetable.coming(course)[:COMING],
        "up_next": outline.up_next,
        "clocks": running_clocks(request, course) if began_timed_quiz else [],
        "problems": open_reports(course, rights).count() if rights.staff else 0,
        "certificates": course.certificates.filter(learner_id=learner_id) if learner_id else [],
    }
    if learner_id and course.topics:
        readiness = readiness_of(course, learner_id, outline.standing.quizzes)
        to_take = (e for e in outline.entries if e.id in readiness.untaken and not e.locked)
        hidden = [(e, readiness.hidden[e.id]) for e in outline.entries if e.id in readiness.hidden]
        context |= {"readiness": readiness, "to_take": next(to_take, None), "hidden": hidden}
    return render(request, "learning/course.html", context)
