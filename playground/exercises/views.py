"""What an exercise asks of the site. The site never runs its code."""

import io
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import conditional_page, require_POST, require_safe

import runner
from markup.code import code_block
from playground.exercises import jobs, work
from playground.exercises.embed import YOUR_SERVER, block_context
from playground.exercises.forms import (
    CodeForm,
    ExerciseError,
    Opened,
    SaveForm,
    open_exercise,
    report_in,
    send_in,
)
from playground.exercises.judging import judge
from playground.exercises.reports import traffic_of

# No origin, and no address at all: the page hands the frame everything that it runs.
FRAME_POLICY = (
    "sandbox allow-scripts; default-src 'none'; base-uri 'none'; form-action 'none'; "
    "script-src 'unsafe-inline' 'unsafe-eval' 'wasm-unsafe-eval' data: blob:; worker-src data:"
)
RUNTIME = Path(__file__).resolve().parents[1] / "runtime_files"  # filled by runtime/fetch.py
YEAR = 365 * 24 * 3600


def exercise_view(
    view: Callable[[HttpRequest, Opened], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """Give a view the exercise that its form names, and answer an ExerciseError in words."""

    @wraps(view)
    @require_POST
    def opened(request: HttpRequest) -> HttpResponseBase:
        try:
            return view(request, open_exercise(request))
        except ExerciseError as error:
            kind = "text/plain; charset=utf-8"
            return HttpResponse(str(error), content_type=kind, status=error.status)

    return opened


@exercise_view
def job(request: HttpRequest, opened: Opened) -> HttpResponse:
    block, code = opened.block, CodeForm(request.POST).read()["code"]
    if request.POST.get("action") == "check":
        return JsonResponse(jobs.check_job(block, code))
    to_send = send_in(request, block.request) if block.request else None
    return JsonResponse(jobs.run_job(block, code, to_send))


@exercise_view
def result(request: HttpRequest, opened: Opened) -> HttpResponse:
    report = report_in(request)
    context: dict[str, Any] = {"error": report.error}
    solved = False
    if request.POST.get("action") == "check" and opened.block.is_checked:
        context["result"] = judged = judge(opened.block, report)
        context["is_visitor"] = opened.lesson and not request.user.is_authenticated
        solved = judged.solved
        if opened.lesson:
            context["language"] = opened.lesson.language
            work.record_check(request, opened.lesson, opened.block.id, judged.passed, solved)
    elif report.sent:
        context["run"] = traffic_of(report.sent[0], has_one_request=True)
    else:
        context["run"] = traffic_of(report.program)
    return JsonResponse(
        {"html": render_to_string("exercises/result.html", context), "solved": solved}
    )


@exercise_view
def save(request: HttpRequest, opened: Opened) -> HttpResponse:
    if not opened.lesson or not request.user.pk:
        raise ExerciseError(_("Sign in to keep your code in an account."), 403)
    fields = SaveForm(request.POST).read()
    other = work.save_code(request.user.pk, opened.lesson, opened.block.id, **fields)
    return JsonResponse({"other": other and {"code": other.code, "stamp": other.stamp}})


@exercise_view
def solution(request: HttpRequest, opened: Opened) -> HttpResponse:
    block, lesson = opened
    if left := lesson and work.ask_for_solution(request, lesson, block.id):
        message = ngettext(
            "Check your code %(count)s more time first. Then you can see the solution.",
            "Check your code %(count)s more times first. Then you can see the solution.",
            left,
        )
        raise ExerciseError(message % {"count": left}, 403)
    code = SafeString(code_block(block.solution.rstrip(), "python"))
    return JsonResponse({"html": render_to_string("exercises/block.html#solution", {"code": code})})


@exercise_view
def download(request: HttpRequest, opened: Opened) -> FileResponse:
    """The learner's file as it is or, if it needs others beside it, a zip of them all."""
    block, code = opened.block, CodeForm(request.POST).read()["code"]
    if not block.files:
        return FileResponse(io.BytesIO(code.encode()), as_attachment=True, filename=block.file)
    files = block.files | {block.file: code} | ({"vary.py": block.vary} if block.vary else {})
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as packing:
        for name, text in files.items():
            packing.writestr(name, text)
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename=f"{block.id}.zip")


@require_safe
def your_server(request: HttpRequest) -> HttpResponse:
    context = block_context(request, YOUR_SERVER, "p-x0")
    return render(request, "exercises/your_server.html", context | {"shelf": YOUR_SERVER.id})


@require_safe
@xframe_options_exempt  # the lesson around it may itself be in a frame
def frame(request: HttpRequest) -> HttpResponse:
    html = render_to_string("exercises/frame.html")
    return HttpResponse(html, headers={"Content-Security-Policy": FRAME_POLICY})


@require_safe
@cache_control(no_cache=True)
@conditional_page
def manifest(request: HttpRequest) -> HttpResponse:
    """Each bundle's name, size and modules, and the text of each file of the runner."""
    path = RUNTIME / "manifest.json"
    if not path.is_file():
        message = _("This site was installed without Python for the browser. Tell its operator.")
        return HttpResponse(message, content_type="text/plain; charset=utf-8", status=503)
    modules = sorted(Path(runner.__file__).parent.glob("*.py"))
    sources = {f"runner/{file.name}": file.read_text(encoding="utf-8") for file in modules}
    return JsonResponse({"bundles": json.loads(path.read_bytes())["bundles"], "sources": sources})


@require_safe
@cache_control(public=True, max_age=YEAR, immutable=True)
def bundle(request: HttpRequest, name: str) -> FileResponse:
    path = RUNTIME / f"{name}.gz"
    if not path.is_file():
        raise Http404
    response = FileResponse(path.open("rb"), content_type="application/octet-stream")
    response.block_size = 2**18
    response["Content-Encoding"] = "gzip"
    return response
