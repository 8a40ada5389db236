import socket
import threading
import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.network import network_address
from parley.server import claim, load_site, run_apart, serve
from parley.staticfiles import collect_static
from parley.supervisor import supervised_sandbox


class Command(BaseCommand):
    help = "Prepare the database, import the bundled courses, and run the site and its sandbox."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves your network")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=2, help="processes; one for each core")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        address, port = claim(host, port)
        with supervised_sandbox() as sandbox:
            # Imported here so that the sandbox starts while the site's code loads.
            from parley.startup import prepare_site, welcome

            run_apart(prepare_site)
            collect_static()
            load_site()
            sandbox.wait_until_ready(seconds=10)
            local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
            message = welcome(
                f"http://[{local}]:{port}" if ":" in local else f"http://{local}:{port}"
            )
            if local != address and (shared := network_address()):
                message += f"\nOthers on your network can open http://{shared}:{port}/"
            threading.Thread(target=self.announce, args=(local, port, message), daemon=True).start()
            serve(address, port, workers)

    def announce(self, address: str, port: int, message: str) -> None:
        """Print the address once it answers, and no sooner.

        Workers are forked while this runs, so it must import nothing: they would inherit the
        import's lock and hang on it. That rules out `socket.create_connection`.
        """
        while True:
            with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
                if probe.connect_ex((address, port)) == 0:
                    break
            time.sleep(0.02)
        self.stdout.write(message)
        self.stdout.flush()
