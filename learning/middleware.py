from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone, translation
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from accounts.models import User
from courses.access import SignInNeeded, may_read_lesson
from courses.models import Lesson
from learning.access import VISITOR
from learning.completion import complete_lesson, missing_for, take_wanted_ticks
from playground.exercises.work import claim_solutions
from playground.progress import claim_labs
from quizzes.claims import claim_attempts


def reads_no_session(request: HttpRequest) -> bool:
    """`/mcp` must not wait for the database, and the runtime is cached whatever the cookies."""
    return request.path == "/mcp" or request.path.startswith("/playground/runtime/")


class LearnerMiddleware:
    """Carries a person through signing in, and follows their language and time zone."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if reads_no_session(request):
            return self.get_response(request)
        user = request.user
        if user.is_authenticated:
            if user.language:
                translation.activate(user.language)  # until LanguageMiddleware ends it
            _claim(request, user)
        with timezone.override(getattr(user, "time_zone", "") or None):
            response = self.get_response(request)
        if not request.user.is_authenticated and (new := getattr(request, "signed_up", None)):
            # They may confirm their address in another browser, which knows nothing of this visit.
            request.user = new
            _claim(request, new)
        location = response.get("Location", "")
        if "HX-Request" in request.headers and location.startswith(reverse("account_login")):
            # A whole sign-in page, never one swapped into a button's place.
            return HttpResponseClientRedirect(_sign_in(request)["Location"])
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _sign_in(request) if isinstance(error, SignInNeeded) else None


def _sign_in(request: HttpRequest) -> HttpResponse:
    """They come back to the page that they were on, which for htmx is not the one asked for."""
    return redirect_to_login(HtmxDetails(request).current_url_abs_path or request.get_full_path())


def _claim(request: HttpRequest, user: User) -> None:
    """Move into the account what its owner did as a visitor."""
    if visitor := request.session.pop(VISITOR, None):
        claim_attempts(visitor, user.pk)
    claim_labs(request.session, user)
    claim_solutions(request.session, user)
    if wanted := take_wanted_ticks(request):
        for lesson in Lesson.objects.live().filter(pk__in=wanted).in_order():
            if may_read_lesson(request, lesson) and not missing_for(request, lesson):
                complete_lesson(request, lesson)
