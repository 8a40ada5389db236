"""A person's own choice of language, which goes before what their browser asks for."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_supported_language_variant
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from accounts.models import User


class LanguageForm(forms.Form):
    language = forms.ChoiceField(
        required=False, choices=lambda: [("", _("The same as my browser")), *settings.LANGUAGES]
    )


def chosen_language(request: HttpRequest) -> str:
    """Return the language chosen in this account or else in this browser. Empty means neither."""
    in_browser = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
    chosen = getattr(request.user, "language", "") or in_browser
    return chosen if chosen in dict(settings.LANGUAGES) else ""


def language_for(user: User | None, course_language: str) -> str:
    """For mail and calendars, where no browser says: their own choice, or else the course's."""
    wanted = user.language if user and user.language else course_language.lower()
    try:
        return get_supported_language_variant(wanted)
    except LookupError:
        return settings.LANGUAGE_CODE


@require_http_methods(["GET", "HEAD", "POST"])
def choose_language(request: HttpRequest) -> HttpResponse:
    form = LanguageForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "chosen": chosen_language(request)}
        return render(request, "accounts/language.html", context)
    language = form.cleaned_data["language"]
    if request.user.is_authenticated:
        User.objects.filter(pk=request.user.pk).update(language=language)
    back = request.GET.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    response = redirect(back if is_ours else "/")
    _remember(response, language)
    return response


def _remember(response: HttpResponse, language: str) -> None:
    if not language:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
        return
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        language,
        max_age=settings.LANGUAGE_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
