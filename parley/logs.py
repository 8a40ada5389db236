"""Logs: one line per event, and no secrets."""

import logging
import re
import time

# Reset, verification and invitation links carry their secret as one long part of the path.
SECRET_IN_PATH = re.compile(r"(?<=/)(?=[\w:-]*[A-Z0-9])[\w:-]{16,}(?=[/\s)]|$)")


class SkipRelayRefusals(logging.Filter):
    """A flood of refusals at /mcp must not become a flood of log lines."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        return bool(record.exc_info) or getattr(request, "path", "") != "/mcp"


class LineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        text = SECRET_IN_PATH.sub("…", record.getMessage())
        # Django's security log is about a client's mistakes, where a traceback tells nothing.
        if record.exc_info and not record.name.startswith("django.security"):
            text += f"\n{self.formatException(record.exc_info)}"
        lines = (line.strip(" ^~") for line in text.splitlines())
        return f"{when} {record.levelname} {record.name} {' | '.join(filter(None, lines))}"
