"""Exceptions as a learner needs them: with the exercise's own lines, and not the libraries'."""

import logging
import traceback
from pathlib import Path
from typing import Any

MAX_LENGTH = 4000


class Unfit(Exception):
    """The code does not give the exercise what it needs. The message says all."""


def innermost(error: BaseException) -> BaseException:
    """Task groups wrap whatever passes through them."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


class Tracebacks(logging.Formatter):
    """Words exceptions, both those that are raised and those that a server logs."""

    def __init__(self, folder: Path, learners_file: str) -> None:
        super().__init__("%(levelname)s: %(message)s")
        self.prefix = f"{folder}/"
        self.learners_file = f"{folder}/{learners_file}"

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Return the traceback as `text`, and as `line` its last one in the learner's file."""
        error = self._culprit(innermost(error))
        if isinstance(error, Unfit):
            return {"text": str(error), "line": None}
        frames = self._frames(error)
        lines = [frame.lineno for frame in frames if frame.filename == self.learners_file]
        if isinstance(error, SyntaxError) and error.filename == self.learners_file:
            lines.append(error.lineno)
        where = "".join(traceback.StackSummary.from_list(frames).format())[-MAX_LENGTH:]
        what = "".join(traceback.format_exception_only(error))[:MAX_LENGTH]
        text = f"Traceback (most recent call last):\n{where}{what}" if where else what
        return {
            "text": text.replace(self.prefix, "").rstrip(),
            "line": lines[-1] if lines else None,
        }

    def formatException(self, ei: Any) -> str:
        return self.describe(ei[1])["text"] if ei[1] else ""

    def _frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        frames = traceback.extract_tb(error.__traceback__)
        return [frame for frame in frames if frame.filename.startswith(self.prefix)]

    def _culprit(self, error: BaseException) -> BaseException:
        """The SDK raises its own error from the one in a learner's tool."""
        cause = error.__cause__
        if cause and not self._frames(error):
            deeper = self._culprit(innermost(cause))
            return deeper if self._frames(deeper) else error
        return error
