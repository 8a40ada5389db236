from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from parley.serving.supervisor import become_sandbox


class Command(BaseCommand):
    help = "Run the sandbox alone. Sites reach it through PARLEY_SANDBOX_URL."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8001)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        self.stdout.write(f"Starting the sandbox on {host} port {port}.")
        self.stdout.flush()
        become_sandbox("--host", host, "--port", str(port))
