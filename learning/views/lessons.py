from posixpath import basename

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_safe

from courses.access import get_course, outline_for, rights_in, timetable_for
from courses.cache import fragment
from courses.links import file_url
from courses.models import Course, Lesson
from courses.progress import Outline, mark_not_complete
from learning.access import find_lesson, get_lesson
from learning.body import lesson_body
from learning.completion import complete_lesson, missing_for, want_tick
from learning.htmx import HtmxRequest, go_to
from learning.kept_answers import keep_answers
from learning.outline import sidebar
from learning.problems import open_reports
from learning.quiz_display import Step, quiz_state
from learning.quiz_form import PostedQuiz, read_ticket
from learning.sharing import lesson_tags
from learning.surroundings import assets, heading, pager
from quizzes.attempts import NotTaken
from quizzes.history import History


@require_safe
@cache_control(private=True, no_store=True)
def lesson(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    course = get_course(request, course_slug)
    lesson = find_lesson(course, lesson_slug)
    if lesson is None:
        return _draft(request, course, lesson_slug)
    if lesson.slug != lesson_slug:
        return redirect(lesson)
    outline = outline_for(request, course)
    rights = rights_in(request, course)
    context = _place(request, lesson, outline) | {"rights": rights}
    if outline.entry(lesson.pk).locked:
        context["heading"] = heading(lesson, outline, None, rights.author)
    if opens_at := timetable_for(request, course).waiting.get(lesson.pk):
        context["opens_at"] = opens_at
        return render(request, "learning/unopened.html", context, status=403)
    if outline.entry(lesson.pk).locked:
        before = [e for e in outline.entries[: outline.index(lesson.pk)] if not e.complete]
        return render(request, "learning/locked.html", context | {"before": before}, status=403)
    if rights.staff:
        context["reports"] = open_reports(lesson.course, rights).filter(lesson=lesson)[:20]
    return render(request, "learning/lesson.html", context | _content(request, lesson, outline))


def _content(request: HtmxRequest, lesson: Lesson, outline: Outline) -> dict[str, object]:
    revision, quiz = lesson.live_revision, None
    if revision.question_count:
        step = next((step for step in Step if step in request.GET), Step.RESULT)
        untried = request.user.is_authenticated and str(lesson.pk) not in outline.standing.quizzes
        quiz = quiz_state(request, lesson, step, History(revision.rules) if untried else None)
    body, headings = lesson_body(request, lesson, revision.body, quiz), revision.headings
    if quiz and not quiz.answers:  # before "Start", the headings over questions are left out
        headings = [each for each in headings if f'id="{each["anchor"]}"' in body]
    contents = {"headings": headings, "language": lesson.language}
    return {
        "tags": lesson_tags(request, lesson),
        "heading": heading(lesson, outline, quiz, rights_in(request, lesson.course).author),
        "body": body,
        "quiz": quiz,
        "contents": fragment("learning/contents.html", contents) if headings else "",
        "attachments": [(basename(p), file_url(lesson.course, p)) for p in lesson.attachments],
        "assets": assets(lesson, body, quiz),
        "missing": _missing(request, lesson, outline, quiz.history if quiz else None),
    }


def _draft(request: HtmxRequest, course: Course, lesson_slug: str) -> HttpResponse:
    """Authors find an unpublished lesson in the editor. For others it does not exist."""
    if rights_in(request, course).author and course.lessons.filter(slug=lesson_slug).exists():
        return redirect("authoring:edit", course.slug, lesson_slug)
    raise Http404


def _place(request: HtmxRequest, lesson: Lesson, outline: Outline) -> dict[str, object]:
    course_url = lesson.course.get_absolute_url()
    return {
        "lesson": lesson,
        "course": lesson.course,
        "course_url": course_url,
        "outline": outline,
        "sidebar": lambda: sidebar(lesson, course_url, outline, request.user.is_authenticated),
        "pager": lambda: pager(lesson, outline, course_url),
        "entry": outline.entry(lesson.pk),
    }


def _missing(
    request: HtmxRequest, lesson: Lesson, outline: Outline, history: History | None = None
) -> str:
    return "" if outline.entry(lesson.pk).complete else missing_for(request, lesson, history)


@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def complete(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Set the state that the form names, or with GET redraw the box that holds the form."""
    wanted = request.POST.get("state")
    if request.method == "POST" and wanted not in ("complete", "incomplete"):
        return HttpResponseBadRequest("The form must name a state: complete or incomplete.")
    if not request.htmx:
        _save_quiz(request, course_slug, lesson_slug)
    if wanted and not request.user.is_authenticated:
        return _ask_to_sign_in(request, course_slug, lesson_slug)
    lesson = get_lesson(request, course_slug, lesson_slug)
    if wanted == "complete" and not missing_for(request, lesson):
        outline = complete_lesson(request, lesson)
    elif wanted == "incomplete" and request.user.pk:
        outline = outline_for(request, lesson.course, mark_not_complete(request.user.pk, lesson))
    else:
        outline = outline_for(request, lesson.course)
    if not request.htmx:
        return redirect(f"{lesson.get_absolute_url()}#p-completion")
    context = _place(request, lesson, outline) | {"missing": _missing(request, lesson, outline)}
    return render(request, "learning/completion.html#update", context | {"wanted": wanted})


def _save_quiz(request: HtmxRequest, course_slug: str, lesson_slug: str) -> None:
    """Without a script the button sends the quiz's form, whose picks nothing has saved yet."""
    ticket = read_ticket(request.POST)
    if ticket and ticket.learner_id in (None, request.user.pk):
        try:
            PostedQuiz.of(request, get_lesson(request, course_slug, lesson_slug), ticket).save()
        except NotTaken as reason:
            messages.warning(request, str(reason))


def _ask_to_sign_in(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    course = Course.objects.filter(slug=course_slug).first()
    lesson = find_lesson(course, lesson_slug) if course else None
    if lesson and request.POST["state"] == "complete":
        want_tick(request, lesson, owner=request.POST.get("signed_in", "")[:20])
    if (ticket := read_ticket(request.POST)) and ticket.learner_id:
        keep_answers(request, ticket)
    back = urlencode({"next": reverse("learning:lesson", args=[course_slug, lesson_slug])})
    if "signed_in" in request.POST:
        messages.info(request, _("Your sign-in has expired. Sign in to carry on where you were."))
        return go_to(request, f"{reverse('account_login')}?{back}")
    messages.info(request, _("Sign up to keep your progress. Your quiz results come with you."))
    return go_to(request, f"{reverse('account_signup')}?{back}")
