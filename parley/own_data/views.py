from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.forms import DeleteForm
from accounts.models import User
from accounts.reauthentication import need_recent_sign_in
from accounts.views import SignedInRequest
from courses.models import Role
from parley.own_data.records import own_data
from teaching.classes.leavers import REPLACED, delete_account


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
        User.objects.filter(pk=user.pk).update(deletion_requested_at=None)
        messages.success(request, _("Your account stays."))
        return redirect("learning:account")
    if not user.has_usable_password():
        need_recent_sign_in(request, come_back_to=request.path)
    # Deleting a class member erases grades, so an administrator decides.
    needs_approval = not user.is_superuser and user.roles.filter(kind=Role.Kind.LEARNER).exists()
    form = DeleteForm(user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "needs_approval": needs_approval}
        return render(request, "learning/delete_account.html", context)
    if needs_approval:
        User.objects.filter(pk=user.pk).update(deletion_requested_at=timezone.now())
        return redirect("learning:account")
    delete_account(user)
    logout(request)
    messages.success(request, _("Your account and all its records have been deleted."))
    return redirect("learning:home")


@login_required
@require_POST
def approve_deletion(request: SignedInRequest, user_id: int) -> HttpResponse:
    if not request.user.is_superuser:
        raise Http404
    user = get_object_or_404(User.objects.exclude(deletion_requested_at=None), pk=user_id)
    knew_links = delete_account(user)
    messages.success(request, f"{user.email} has been deleted.")
    if knew_links:
        messages.info(request, REPLACED)
    return redirect("learning:account")
