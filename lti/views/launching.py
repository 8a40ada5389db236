"""From a press in the LMS to the lesson: first the login, then the launch."""

import logging
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from accounts.links import absolute_url
from accounts.models import User
from courses.published import live_lessons
from lti.columns import note_column
from lti.identities import identify, is_lms_only
from lti.members import follow_launch, links_of
from lti.middleware import add_twin, all_origins
from lti.models import Identity, Link, Platform, new_token
from lti.schemas import Launch
from lti.sessions import LaunchedRequest, begin_session, keep_launch, open_class
from lti.verifying import STATE_LIFE, BadLaunch, nonce_for, verify

logger = logging.getLogger(__name__)

HINTS = ("iss", "client_id", "login_hint", "lti_message_hint")
PROBE = "cookies_work"


def _notice(request: HttpRequest, text: str, detail: str = "", status: int = 403) -> HttpResponse:
    return render(request, "lti/notice.html", {"text": text, "detail": detail}, status=status)


def _failed(request: HttpRequest, detail: str) -> HttpResponse:
    logger.warning("A launch from an LMS was refused: %r", detail[:300])
    return _notice(request, _("Go back to your course and open the link again."), detail, 400)


@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def login(request: LaunchedRequest) -> HttpResponse:
    given = request.POST or request.GET
    hints = {name: given[name].replace("\0", "") for name in HINTS if name in given}
    platforms = Platform.objects.filter(issuer=hints.get("iss", ""))
    if "client_id" in hints:
        platforms = platforms.filter(client_id=hints["client_id"])
    if len(platforms) != 1 or "login_hint" not in hints:
        request.lms_origins = all_origins()
        return _failed(request, "The issuer and client id are not those of a registered LMS.")
    platform = platforms[0]
    request.lms_origins = platform.origins

    # Moodle answers a hint only once, so cookies are tried before it is spent.
    if request.headers.get("Sec-Fetch-Dest") == "iframe" and PROBE not in request.COOKIES:
        again = f"{request.path}?{urlencode(hints)}"
        if PROBE in given:
            return render(request, "lti/new_tab.html", {"address": again})
        response = redirect(f"{again}&{PROBE}")
        response.set_cookie(PROBE, "1", max_age=60, httponly=True, samesite="Lax")
        add_twin(response, PROBE)
        return response

    state = new_token()
    query = {name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints} | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": absolute_url(request, reverse("lti:launch")),
        "state": state,
        "nonce": nonce_for(state),
    }
    joiner = "&" if "?" in platform.login_url else "?"
    response = redirect(f"{platform.login_url}{joiner}{urlencode(query)}")
    name = f"state-{state}"
    response.set_signed_cookie(
        name, str(platform.pk), max_age=STATE_LIFE, httponly=True, samesite="Lax"
    )
    add_twin(response, name)
    return response


@csrf_exempt
@never_cache
@require_POST
def launch(request: LaunchedRequest) -> HttpResponse:
    state = request.POST.get("state", "")
    platform_id = request.get_signed_cookie(f"state-{state}", None, max_age=STATE_LIFE)
    platform = Platform.objects.filter(pk=platform_id).first() if platform_id else None
    request.lms_origins = platform.origins if platform else all_origins()
    if platform is None:
        return _failed(request, "The state is not one that this browser was given just now.")
    if "error" in request.POST:
        return _failed(request, f"The LMS answered: {request.POST['error']}")
    try:
        message = verify(platform, state, request.POST.get("id_token", ""))
    except BadLaunch as error:
        return _failed(request, str(error))

    response = _let_in(request, identify(platform, message), message)
    response.delete_cookie(f"state-{state}")
    return response


def _let_in(request: LaunchedRequest, identity: Identity, message: Launch) -> HttpResponse:
    if not identity.user.is_active:
        return _notice(request, _("Your account here has been turned off."))
    begin_session(request, identity)
    follow_launch(identity, message)
    course_id = message.target.course
    link = links_of(identity.platform, message).filter(course=course_id).first()
    if message.picking:
        address = reverse("lti:pick", args=[keep_launch(identity, message)])
    elif link:
        address = enter_class(request, link, message)
    elif course_id is None:
        text = _("Your teacher has yet to choose what this link opens.")
        return _notice(request, text, status=200)
    elif not identity.platform.courses().filter(pk=course_id).exists():
        return _notice(request, _("This course is no longer open to your institution."))
    elif message.may_link:
        address = reverse("lti:choose_class", args=[keep_launch(identity, message)])
    else:
        text = _("Your teacher has to open this link once before you can.")
        return _notice(request, text, status=200)
    if request.user.is_anonymous or _welcome(request, identity, message):
        return redirect(f"{reverse('lti:connect')}?{urlencode({'next': address})}")
    return redirect(address)


def _welcome(request: HttpRequest, identity: Identity, message: Launch) -> bool:
    """Offer, once, to connect an account. Say whether it is likely enough to ask first."""
    if identity.welcomed or not is_lms_only(identity.user):
        return False
    identity.welcomed = True
    identity.save(update_fields=["welcomed"])
    if User.objects.filter(email=User.objects.normalize_email(message.email)).exists():
        return True
    offer = _("Connect an account that you already have")
    messages.info(request, format_html('<a href="{}">{}</a>', reverse("lti:connect"), offer))
    return False


def enter_class(request: HttpRequest, link: Link, message: Launch) -> str:
    """Add the class to the session, and return the address that the launch leads to."""
    note_column(link, message)
    open_class(request, link)
    for lesson in live_lessons(link.course):
        if lesson.id == message.target.lesson or lesson.module_id == message.target.module:
            return reverse("learning:lesson", args=[link.course.slug, lesson.slug])
    return link.course.get_absolute_url()
