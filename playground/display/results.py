"""What the templates need to show a run."""

import re
from typing import Any

from django.core import signing
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.csrf import page_token
from playground.client import elicitation
from playground.client.runs import Next, Run
from playground.display import app_frame, diagram
from playground.jsontext import dumps
from playground.labs.judging import Lab, judge


def place(request: HttpRequest) -> dict[str, Any]:
    """Return which block a form came from, and the lesson to go back to without a script."""
    block_id, back = request.POST.get("block", ""), request.POST.get("back", "")
    return {
        "block_id": block_id if re.fullmatch(r"p-\d{1,4}", block_id) else "p-0",
        "back": back if url_has_allowed_host_and_scheme(back, allowed_hosts=None) else "",
    }


def outcome(request: HttpRequest, run: Run, lab: Lab | None) -> dict[str, Any]:
    """Judge the run's lab, if it has one, and describe where the two now stand."""
    after = lab and judge(request, lab, run)
    return place(request) | {
        "run": run,
        "questions": elicitation.questions(run.held["asked"]) if run.next == Next.INPUT else [],
        "lab": after,
        "just_solved": bool(lab and after and after.solved and not lab.solved),
        "lab_refused": "lab" in request.POST and lab is None,
        "is_visitor": bool(lab and lab.lesson_id) and not request.user.is_authenticated,
        "csrf_token": page_token(request),
    }


def whole(run: Run) -> dict[str, Any]:
    """Describe the parts of a run that are drawn once."""
    link = run.caller.origin + diagram.link_to(run.setup.to_keys())
    return {"columns": diagram.columns(run), "link": link} | app_of(run)


def app_of(run: Run) -> dict[str, Any]:
    """Describe the MCP App that the run has just loaded, if any."""
    if not run.app:
        return {}
    policy = signing.dumps(app_frame.policy_for(run.app["csp"]), salt=app_frame.SALT, compress=True)
    return {"app": dumps(run.app), "app_policy": policy}
