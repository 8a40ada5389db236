"""What belongs to the whole site: its logo, its theme, and what search engines are told."""

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.sitemaps import Sitemap
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from courses.access import readable_courses, readable_lessons
from learning.context_processors import THEMES

YEAR = 365 * 24 * 3600


@require_safe
@cache_control(max_age=3600)
def logo(request: HttpRequest) -> FileResponse:
    if not settings.SITE_LOGO:
        raise Http404
    return FileResponse(settings.SITE_LOGO.open("rb"))


@csrf_exempt  # it changes only colours, and a token would cost every visitor a cookie
@require_POST
def theme(request: HttpRequest) -> HttpResponse:
    """The switch without a script. With one, parley.js sets the same cookie."""
    back = request.headers.get("Referer", "")
    response = redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else "/")
    if (chosen := request.POST.get("theme")) in THEMES:
        response.set_cookie("theme", chosen, max_age=YEAR, samesite="Lax")
    return response


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    sitemap = request.build_absolute_uri(reverse("learning:sitemap"))
    lines = ["User-agent: *", "Disallow: /accounts/", "Disallow: /search/", f"Sitemap: {sitemap}"]
    return HttpResponse("\n".join(lines) + "\n", content_type="text/plain")


class PublicPages(Sitemap):
    """What a visitor can read at this moment, whoever asks."""

    def items(self) -> list[str]:
        visitor = HttpRequest()
        visitor.user = AnonymousUser()
        lessons = readable_lessons(visitor).order_by("course", "id")
        return [
            reverse("learning:home"),
            *(course.get_absolute_url() for course in readable_courses(visitor)),
            *(
                reverse("learning:lesson", args=slugs)
                for slugs in lessons.values_list("course__slug", "slug")
            ),
        ]

    def location(self, item: str) -> str:
        return item
