from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from courses import search as sections
from courses.access import readable_lessons
from learning.htmx import HtmxRequest


@require_safe
@cache_control(private=True, no_store=True)
def search(request: HtmxRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()[: sections.MAX_QUERY_LENGTH]
    hits = sections.search(readable_lessons(request), query) if query else []
    context = {
        "query": query,
        "hits": hits,
        "whole": any(hit.has_every_word for hit in hits),
        "more": len(hits) == sections.MAX_HITS,
    }
    template = "learning/search.html#results" if request.htmx else "learning/search.html"
    return render(request, template, context)
