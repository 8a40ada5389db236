from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from lti import identities
from lti.forms import ConnectForm
from lti.sessions import LaunchedRequest, begin_session


@never_cache
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("password")
def connect(request: LaunchedRequest) -> HttpResponse:
    """Someone who has launched proves that an account is theirs."""
    identity = request.lms_identity
    if identity is None:
        raise Http404
    next_url = request.GET.get("next", "")
    if not (next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)):
        next_url = "/"
    form = ConnectForm(request)
    if form.is_valid():
        try:
            identities.connect(identity, form.account)
        except identities.NotConnected as reason:
            form.add_error(None, str(reason))
        else:
            begin_session(request, identity)
            messages.success(request, _("Your account is connected, with all your work."))
            return redirect(next_url)
    context = {"form": form, "platform": identity.platform, "next_url": next_url}
    return render(request, "lti/connect.html", context)
