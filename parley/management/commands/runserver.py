import os
from contextlib import ExitStack
from typing import Any

from django.contrib.staticfiles.management.commands import runserver

from parley.serving.startup import prepare_site, welcome
from parley.serving.supervisor import Supervisor, supervised_sandbox

STARTED = "PARLEY_RUNSERVER_STARTED"  # the reloader's child inherits the environment


class Command(runserver.Command):
    help = "Run Django's development server, with jobs, the sandbox and the bundled courses."
    addr: str

    def handle(self, *args: Any, **options: Any) -> None:
        # The reloader's parent keeps the sandbox, and its child the jobs, which need the new code.
        reloaded = STARTED in os.environ
        os.environ[STARTED] = "1"
        with ExitStack() as stack:
            if not reloaded:
                stack.enter_context(supervised_sandbox())
                prepare_site()
            if reloaded or not options["use_reloader"]:
                # Django's server has threads, and a fork would copy whatever locks they held.
                supervisor = stack.enter_context(Supervisor(fork=False))
                supervisor.add("job worker", "parley.serving.job_worker.work")
                stack.enter_context(supervisor.in_background())
            super().handle(*args, **options)

    def on_bind(self, server_port: int) -> None:
        host = f"[{self.addr}]" if ":" in self.addr else self.addr
        self.stdout.write(welcome(f"http://{host}:{server_port}"))
        self.stdout.flush()
