from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.views.decorators.cache import never_cache


def page_token(request: HttpRequest) -> str:
    """One masked token for all the forms of a page. Each masking costs as much as a query."""
    if "_page_token" not in vars(request):
        vars(request)["_page_token"] = get_token(request)
    return str(vars(request)["_page_token"])


@never_cache
def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the token under every open page, so offer to send its form again."""
    own_page = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    context = {"own_page": own_page, "fields": _fields_to_resend(request) if own_page else []}
    return render(request, "403_csrf.html", context, status=403)


def _fields_to_resend(request: HttpRequest) -> list[tuple[str, list[str]]]:
    """No password goes into a page, and no file can. Without cookies it would only fail again."""
    if settings.CSRF_COOKIE_NAME not in request.COOKIES or request.FILES:
        return []
    if "csrfmiddlewaretoken" not in request.POST or any("password" in x for x in request.POST):
        return []
    return [(name, sent) for name, sent in request.POST.lists() if name != "csrfmiddlewaretoken"]
