"""A folder in which the listings and commands of `mcp-build` are run, as a reader runs them."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conformance import node
from tests.content.course import BUILD_LESSONS, BUILD_PATHS
from tests.harness.site import free_port, is_listening, wait_until

LANGUAGES = ["Python", "TypeScript"]
NAMED = re.compile(r"(?:#|//|<!--) ([\w.]+\.\w+)(?: -->)?\n")
ENV = node.ENV | {
    # `python3` is this Python, but outside Parley's environment.
    "PATH": f"{Path(sys.executable).resolve().parent}{os.pathsep}{node.ENV['PATH']}",
    "PYTHONDONTWRITEBYTECODE": "1",
}
ENV.pop("DJANGO_SETTINGS_MODULE", None)


def blocks_for(lesson, language):
    """Return the code that a reader of this language sees: in their tab, or in none."""
    lines = BUILD_PATHS[lesson].read_text("utf-8").splitlines()

    def is_seen(block):
        outer = next(line for line in reversed(lines[: block.line]) if line[:1].strip())
        return not outer.startswith("===") or outer == f'=== "{language}"'

    # Most of the code in a quiz is wrong on purpose.
    quiz = BUILD_LESSONS[lesson].questions[0].line
    return [block for block in BUILD_LESSONS[lesson].code if block.line < quiz and is_seen(block)]


def files_in(lesson, language):
    """A listing names its file on its first line."""
    blocks = blocks_for(lesson, language)
    return {match[1]: block.text for block in blocks if (match := NAMED.match(block.text))}


def fences(lesson, language, info):
    return [block.text for block in blocks_for(lesson, language) if block.info == info]


class Reader:
    """The one departure from the lessons is a free port in place of 8000."""

    def __init__(self, folder, language):
        self.folder = folder
        self.language = language
        self.port = free_port()

    @property
    def url(self):
        return f"http://localhost:{self.port}/mcp"

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("8000", str(self.port)), "utf-8")

    def turn_to(self, lesson):
        """Save the lesson's files over those of the first lesson."""
        self.port = free_port()
        files = files_in("first-tool", self.language) | files_in(lesson, self.language)
        for name, text in files.items():
            self.save(name, text)

    def _shell(self, commands):
        if (self.folder / ".venv").exists():
            commands = f". .venv/bin/activate\n{commands}"
        return ["bash", "-e", "-c", commands.replace("8000", str(self.port))]

    def run(self, commands):
        options = {"cwd": self.folder, "env": ENV, "capture_output": True, "text": True}
        done = subprocess.run(self._shell(commands), input="", timeout=600, **options)
        assert done.returncode == 0, f"{commands}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    @contextmanager
    def serving(self, commands=None):
        commands = commands or fences("first-tool", self.language, "sh")[-1]
        options = {"cwd": self.folder, "env": ENV, "start_new_session": True}
        with subprocess.Popen(self._shell(commands), **options) as shell:
            try:
                wait_until(lambda: is_listening(self.port) or shell.poll() is not None, 600)
                assert shell.poll() is None, commands
                yield
            finally:
                if shell.poll() is None:
                    os.killpg(shell.pid, signal.SIGKILL)
