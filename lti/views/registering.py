from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from accounts.links import absolute_url
from lti import keys, registration
from lti.calls import LmsError
from lti.models import Registration
from lti.sessions import LaunchedRequest


@require_safe
def jwks(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"keys": keys.public_keys()})


@csrf_exempt  # the token is the proof, and the LMS's frame has no cookies
@never_cache
@require_http_methods(["GET", "POST"])
def register(request: LaunchedRequest) -> HttpResponse:
    invited = get_object_or_404(Registration, token=request.GET.get("token", ""))
    request.lms_origins = ["*"]  # which LMS holds the address is not known yet
    configuration_url = request.GET.get("openid_configuration", "")
    page = request.POST.get("page", request.headers.get("Referer", ""))
    context = {"invited": invited, "configuration_url": configuration_url, "page": page}
    row = Registration.objects.filter(pk=invited.pk)
    if request.method == "POST" and invited.is_open and row.filter(used=False).update(used=True):
        site, token = absolute_url(request, ""), request.GET.get("registration_token", "")
        try:
            context["platform"] = registration.register(
                invited.name, site, configuration_url, token, page
            )
        except LmsError as error:
            row.update(used=False)
            context["error"] = str(error)
    return render(request, "lti/register.html", context)
