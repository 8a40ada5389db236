"""The workbench, and the requests that every playground on the site makes."""

import json
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST, require_safe
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import reswap, retarget

from accounts.csrf import page_token
from playground import diagram
from playground.client import apps, conversation, elicitation
from playground.client.requests import raw_request
from playground.client.runs import Next, Run
from playground.connection import Caller
from playground.exchanges import Exchange
from playground.labs.judging import Lab, judge, open_lab
from playground.listings import handlers, programs
from playground.progress import person_of
from playground.setups import forms
from playground.setups.catalogue import SCENARIOS, scenario_named
from playground.setups.controls import EVERY_EXTENSION, EVERYTHING, controls, subjects_of
from playground.setups.setup import Setup
from playground.setups.validation import Keys, SetupError

DEFAULT_SCENARIO = "negotiation"
# Without a script nothing shows until a stream ends, so it ends sooner.
PLAIN_LISTEN_SECONDS = 3
WATCH_SECONDS = 40


@require_safe
@vary_on_headers("HX-Request")
def workbench(request: HttpRequest) -> HttpResponse:
    name = "" if "setup" in request.GET else request.GET.get("scenario", DEFAULT_SCENARIO)
    try:
        keys = scenario_named(name).keys if name else _keys_in_link(request)
        setup = Setup.from_keys(keys)
    except SetupError as error:
        return _page(request, forms.values_of(Setup()), (), {"error": str(error)}, status=400)
    if _in_place(request):
        return _fields(setup)
    # Someone who came with no set-up in mind gets the whole choice.
    subjects = subjects_of(keys) if request.GET else EVERY_EXTENSION
    return _page(request, forms.values_of(setup), subjects, {"scenario": SCENARIOS.get(name)})


@require_POST
def send(request: HttpRequest) -> HttpResponse:
    lab = open_lab(request, request.POST.get("lab", ""))
    try:
        setup = forms.setup_from(request.POST)
    except SetupError as error:
        if not _in_place(request):
            return _page(request, request.POST, EVERYTHING, {"error": str(error), "lab": lab})
        response = _fragment("block.html#error", {"error": str(error)})
        target = f"#{_place(request)['block_id']} .pg-error"
        return reswap(retarget(response, target), "innerHTML")
    if "as_raw" in request.POST:
        setup = setup.as_raw()
        return _fields(setup) if _in_place(request) else _result(request, setup, {"lab": lab})

    run = Run(Caller.of(request), setup, listen_seconds=PLAIN_LISTEN_SECONDS)
    conversation.start(run)
    if not _in_place(request):
        return _plain_result(request, run, lab)
    context = _outcome(request, run, lab)
    response = _fragment("sent.html", context)
    if context["just_solved"]:
        response["HX-Trigger"] = "progress"
    return response


@require_POST
def resume(request: HttpRequest) -> HttpResponseBase:
    lab = open_lab(request, request.POST.get("lab", ""))
    try:
        run = Run.unsign(Caller.of(request), request.POST.get("run", ""))
    except signing.BadSignature:
        error = "This exchange is too old to go on with. Press “Send” to start again."
        if _in_place(request):
            return HttpResponse(error, content_type="text/plain; charset=utf-8", status=410)
        return _page(request, forms.values_of(Setup()), (), {"error": error}, status=410)
    if not _in_place(request):
        run.listen_seconds = PLAIN_LISTEN_SECONDS
        list(conversation.resume(run, request.POST))
        return _plain_result(request, run, lab)
    if run.next == Next.WATCH:
        run.listen_seconds = WATCH_SECONDS
    # Compression would hold each message back until it had a block's worth.
    request.META.pop("HTTP_ACCEPT_ENCODING", None)
    lines = (json.dumps(update) + "\n" for update in _updates(request, run, lab))
    return StreamingHttpResponse(lines, "application/jsonl", headers={"X-Accel-Buffering": "no"})


def _updates(request: HttpRequest, run: Run, lab: Lab | None) -> Iterator[dict[str, Any]]:
    """Yield the rows of a stream as they come, then the rest with all that has changed."""
    shown = 0

    def new_rows() -> str:
        return _html("run.html#rows", {"rows": diagram.rows_of(run, run.log[shown:])})

    for _ in conversation.resume(run, request.POST):
        yield {"rows": new_rows()}
        shown = len(run.log)
    context = _outcome(request, run, lab)
    yield {
        "rows": new_rows(),
        "verdict": _html("run.html#verdict", context) if run.verdict else None,
        "why": _html("run.html#why", context),
        "app": _html("run.html#app", context) if run.app else None,
        "next": _html("next.html", context),
        "lab": _html("lab.html", context) if lab else None,
        "solved": context["just_solved"],
        "reply": run.reply,
    }


@require_safe
@vary_on_headers("HX-Request")
def code(request: HttpRequest) -> HttpResponse:
    """The code that sends the request of a link's set-up, and the code that answers it."""
    try:
        setup = Setup.from_keys(_keys_in_link(request))
    except SetupError as error:
        return render(request, "playground/code.html", {"error": str(error)}, status=400)
    sent = Exchange(raw_request(setup))
    code = programs.programs_for(setup, Caller.of(request).origin, "understood" in request.GET)
    context = {"sent": sent, "sources": handlers.sources_for(sent), **code}
    if _in_place(request):
        return _fragment("code.html#listings", context)
    return render(request, "playground/code.html", context)


@require_safe
@xframe_options_sameorigin
def app(request: HttpRequest) -> HttpResponse:
    """The empty document into which the host loads an MCP App."""
    try:
        policy = signing.loads(request.GET.get("policy", ""), salt=apps.SALT)
    except signing.BadSignature:
        raise Http404 from None
    return HttpResponse(_html("app.html", {}), headers={"Content-Security-Policy": policy})


def _place(request: HttpRequest) -> dict[str, Any]:
    """Return which block a form came from, and the lesson to go back to without a script."""
    block_id, back = request.POST.get("block", ""), request.POST.get("back", "")
    return {
        "block_id": block_id if re.fullmatch(r"p-\d{1,4}", block_id) else "p-0",
        "back": back if url_has_allowed_host_and_scheme(back, allowed_hosts=None) else "",
    }


def _outcome(request: HttpRequest, run: Run, lab: Lab | None) -> dict[str, Any]:
    """Judge the run's lab, if it has one, and describe where the two now stand."""
    after = lab and judge(request, lab, run)
    return _place(request) | {
        "run": run,
        "columns": partial(diagram.columns, run),  # drawn only if the template asks
        "link": run.caller.origin + diagram.link_to(run.setup.to_keys()),
        "questions": elicitation.questions(run.held["asked"]) if run.next == Next.INPUT else [],
        "lab": after,
        "just_solved": bool(lab and after and after.solved and not lab.solved),
        "lab_refused": "lab" in request.POST and lab is None,
        "is_visitor": bool(lab and lab.lesson_id) and not request.user.is_authenticated,
        "csrf_token": page_token(request),
    }


def _keys_in_link(request: HttpRequest) -> Keys:
    return forms.json_object(request.GET.get("setup", ""), "The link's set-up")


def _in_place(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _html(template: str, context: dict[str, Any]) -> SafeString:
    # With no request, so that the site header's context costs nothing here.
    return render_to_string(f"playground/{template}", context)


def _fragment(template: str, context: dict[str, Any]) -> HttpResponse:
    return HttpResponse(_html(template, context))


def _fields(setup: Setup) -> HttpResponse:
    return _fragment("fields.html", {"form": controls(forms.values_of(setup))})


def _plain_result(request: HttpRequest, run: Run, lab: Lab | None) -> HttpResponse:
    if run.next == Next.STREAM:
        list(conversation.resume(run, {}))
    return _result(request, run.setup, _outcome(request, run, lab))


def _result(request: HttpRequest, setup: Setup, context: dict[str, Any]) -> HttpResponse:
    subjects = EVERY_EXTENSION | subjects_of(setup.to_keys())
    return _page(request, forms.values_of(setup), subjects, context)


def _page(
    request: HttpRequest,
    values: forms.Values,
    subjects: Collection[str],
    context: dict[str, Any],
    status: int = 200,
) -> HttpResponse:
    page = {
        "form": controls(values, subjects),
        "scenarios": list(SCENARIOS.values()),
        "endpoint": request.build_absolute_uri("/mcp"),
        "history": "workbench" if request.method == "GET" else "",
        "person": person_of(request),
    }
    context = _place(request) | page | context
    return render(request, "playground/workbench.html", context, status=status)
