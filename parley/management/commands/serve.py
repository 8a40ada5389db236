import gc
import signal
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.this_machine import network_address
from parley.serving.processes import run_apart
from parley.serving.supervisor import Supervisor, add_sandbox, sandbox_socket, wait_for_sandbox
from parley.serving.web_worker import claim, is_listening, load_application
from parley.staticfiles import collect_static


class Command(BaseCommand):
    help = "Prepare the database, import the bundled courses, and run the site, jobs and sandbox."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves your network")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=2, help="processes; one for each core")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        address, port = claim(host, port)
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        with sandbox_socket(), Supervisor() as supervisor:
            sandbox = add_sandbox(supervisor)
            # Imported here so that the sandbox starts while the site's code loads.
            from parley.serving.startup import prepare_site, welcome

            run_apart(prepare_site)
            collect_static()
            load_application()
            message = welcome(
                f"http://[{local}]:{port}" if ":" in local else f"http://{local}:{port}"
            )
            if local != address and (shared := network_address()):
                message += f"\nOthers on your network can open http://{shared}:{port}/"
            wait_for_sandbox(sandbox)

            gc.freeze()  # or each fork's collector would write to, and so copy, the shared pages
            signal.signal(signal.SIGTERM, supervisor.stop)
            signal.signal(signal.SIGINT, supervisor.stop)
            for _ in range(workers):
                supervisor.add("web worker", "parley.serving.web_worker.serve_pages", address, port)
            supervisor.add("job worker", "parley.serving.job_worker.work")
            while not (supervisor.stopping or is_listening(local, port)):
                supervisor.tend()
            self.stdout.write(message)
            self.stdout.flush()
            supervisor.run()
