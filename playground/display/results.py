"""What the templates need to show a run."""

import re
from typing import Any

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.csrf import page_token
from playground import labs
from playground.client import elicitation
from playground.client.runs import Next, Run
from playground.display import app_frame, diagram
from playground.exchanges import Outcome
from playground.jsontext import dumps

# Each verdict's heading, and its colour.
BADGES = {
    Outcome.ACTIVE: ("Active", "good"),
    Outcome.UNUSED: ("Usable but unused", "plain"),
    Outcome.FALLBACK: ("Fell back to core", "caution"),
    Outcome.REJECTED: ("Rejected with -32021", "bad"),
    Outcome.NOT_OFFERED: ("Not offered by the server", "bad"),
    Outcome.MALFORMED: ("Malformed identifier ignored", "caution"),
    Outcome.CORE: ("Answered", "good"),
    Outcome.INPUT_REQUIRED: ("Input required", "caution"),
    Outcome.AUTHORIZED: ("Authorized", "good"),
    Outcome.UNAUTHORIZED: ("Not authorized", "bad"),
    Outcome.VERIFIED: ("Matches its entry", "good"),
    Outcome.TAMPERED: ("Differs from its entry", "bad"),
    Outcome.UNVERIFIED: ("Not checked", "caution"),
    Outcome.TOOL_ERROR: ("Tool error", "bad"),
    Outcome.PROTOCOL_ERROR: ("Protocol error", "bad"),
    Outcome.HTTP_ERROR: ("HTTP error", "bad"),
    Outcome.NO_REPLY: ("No reply", "bad"),
}


def place(request: HttpRequest) -> dict[str, Any]:
    """Return which block a form came from, and the lesson to go back to without a script."""
    block_id, back = request.POST.get("block", ""), request.POST.get("back", "")
    return {
        "block_id": block_id if re.fullmatch(r"p-\d{1,4}", block_id) else "p-0",
        "back": back if url_has_allowed_host_and_scheme(back, allowed_hosts=None) else "",
    }


def judged(request: HttpRequest, run: Run, lab: labs.Lab | None) -> dict[str, Any]:
    """Judge the lab, if there is one, and describe where the run now stands."""
    after = lab and labs.judge(request, lab, run)
    badge, tone = BADGES[run.verdict.kind] if run.verdict else ("Listening", "plain")
    return place(request) | {
        "run": run,
        "badge": badge,
        "tone": tone,
        "questions": elicitation.questions(run.held["asked"]) if run.next == Next.INPUT else [],
        "lab": after,
        "just_solved": bool(lab and after and after.solved and not lab.solved),
        "step": after.steps[after.met] if after and not after.solved else None,
        "lab_refused": "lab" in request.POST and lab is None,
        "is_visitor": bool(lab and lab.lesson_id) and not request.user.is_authenticated,
        "csrf_token": page_token(request),
    }


def whole(run: Run) -> dict[str, Any]:
    """Describe the parts of a run that are drawn once."""
    link = diagram.link_to(run.setup.to_keys())
    return {"columns": diagram.columns(run), "link": run.caller.origin + link} | app_of(run)


def app_of(run: Run) -> dict[str, Any]:
    """Describe the MCP App that the run has just loaded, if any."""
    if not run.app:
        return {}
    return {"app": dumps(run.app), "app_policy": app_frame.sign_policy(run.app["csp"])}
