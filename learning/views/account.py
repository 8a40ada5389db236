from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import User
from accounts.reauthentication import need_recent_sign_in
from learning.forms import DeleteForm, ProfileForm
from learning.own_data import ask_for_deletion, needs_approval, own_data


class SignedInRequest(HttpRequest):
    user: User


@login_required
@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def account(request: SignedInRequest) -> HttpResponse:
    form = ProfileForm(request.POST if request.method == "POST" else None, instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("learning:account")
    waiting = User.objects.exclude(deletion_requested_at=None).order_by("deletion_requested_at")
    context = {"form": form, "waiting": waiting if request.user.is_superuser else []}
    return render(request, "learning/account.html", context)


@login_required
@require_safe
@cache_control(private=True, no_store=True)
def download(request: SignedInRequest) -> HttpResponse:
    return JsonResponse(
        own_data(request.user),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="parley-data.json"'},
    )


@login_required
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("password")
def delete(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if "withdraw" in request.POST:
        ask_for_deletion(user, wanted=False)
        messages.success(request, _("Your account stays."))
        return redirect("learning:account")
    if not user.has_usable_password():
        need_recent_sign_in(request, come_back_to=request.path)
    form = DeleteForm(user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "needs_approval": needs_approval(user)}
        return render(request, "learning/delete_account.html", context)
    if needs_approval(user):
        ask_for_deletion(user, wanted=True)
        return redirect("learning:account")
    user.delete()
    logout(request)
    messages.success(request, _("Your account and all its records have been deleted."))
    return redirect("learning:home")


@login_required
@require_POST
def approve_deletion(request: SignedInRequest, user_id: int) -> HttpResponse:
    if not request.user.is_superuser:
        raise Http404
    user = get_object_or_404(User.objects.exclude(deletion_requested_at=None), pk=user_id)
    user.delete()
    messages.success(request, f"{user.email} has been deleted.")
    return redirect("learning:account")
