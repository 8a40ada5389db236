"""Parley as an operator installs it, run far from the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.exercises.examples import FOLDER
from tests.exercises.pages import press
from tests.harness.site import ROOT, Site
from tests.harness.visitor import Visitor


def wheel(folder):
    pip = [sys.executable, "-m", "pip"]
    subprocess.check_call([*pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT])
    return next(folder.glob("parley-*.whl"))


def git(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git])
def test_an_installed_parley_serves_its_course_files_and_sandbox(source, tmp_path, new_page):
    subprocess.check_call([sys.executable, "-m", "venv", tmp_path / "venv"])
    programs = tmp_path / "venv/bin"
    # The install from git builds Parley, on a machine that has no Node.
    for name in "git", "git-upload-pack", "sh", "uname":
        (programs / name).symlink_to(shutil.which(name))
    install = [programs / "pip", "install", "--quiet", source(tmp_path)]
    subprocess.check_call(install, env=os.environ | {"PATH": str(programs)})

    with Site(tmp_path / "data", command=[programs / "parley"]) as site:
        visitor = Visitor(site.url)
        lesson = visitor.get("/courses/mcp/extension-negotiation/").raise_for_status()
        files = re.findall(r'"(/static/[^"]+)"', lesson.text)
        assert {visitor.get(path).status_code for path in files} == {200}
        assert "Zum Inhalt springen" in visitor.get("/", headers={"Accept-Language": "de"}).text
        assert "server/discover" in visitor.press("/playground/", "Send").text
        page = new_page()
        page.goto(f"{site.url}/playground/server/")
        assert "HELLO" in press(page, "Run")
        assert "0 errors" in site.run("prove", FOLDER).stdout
        # Each command loads on the run-time requirements alone.
        for command in re.findall(r"^  (\w+)", site.run("--help").stdout, re.MULTILINE):
            site.run(command, "--help")
        assert "Traceback" not in site.output
