from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts.forms import AdministratorForm
from accounts.models import User
from accounts.rate_limits import View
from accounts.setup import is_setup_token, make_administrator


class SignedInRequest(HttpRequest):
    user: User


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        return render(request, "accounts/setup.html", status=404)
    form = AdministratorForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        data = form.cleaned_data
        login(request, make_administrator(data["email"], data["name"], data["password1"]))
        messages.success(request, "You are this site’s administrator.")
        return redirect("/")
    return render(request, "accounts/setup.html", {"form": form})


def needing_mail(view: View, task: str) -> View:
    """Wrap one of allauth's views, which would claim to send mail on a site that has none."""

    def wrapper(request: HttpRequest) -> HttpResponse:
        if settings.MAIL_ENABLED:
            return view(request)
        return render(request, "accounts/no_mail.html", {"task": task})

    return wrapper
