"""F: a bare signed-in Django page with three queries (the session, the user and one row)."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.template import engines
from django.urls import path

from courses.models import Course
from parley.urls import *  # noqa: F403
from parley.urls import urlpatterns as parley_urls

PAGE = engines["django"].from_string("<!doctype html><title>{{ course }}</title><p>{{ user }}")


@login_required
def bare(request):
    return HttpResponse(PAGE.render({"course": Course.objects.first()}, request))


urlpatterns = [path("bare/", bare), *parley_urls]
