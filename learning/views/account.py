from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods

from accounts.models import User
from accounts.views import SignedInRequest
from learning.forms import ProfileForm


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def account(request: SignedInRequest) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = ProfileForm(request.user, posted)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("learning:account")
    waiting = User.objects.exclude(deletion_requested_at=None).order_by("deletion_requested_at")
    context = {"form": form, "waiting": waiting if request.user.is_superuser else []}
    return render(request, "learning/account.html", context)
