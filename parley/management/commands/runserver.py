import os
from typing import Any

from django.contrib.staticfiles.management.commands import runserver
from django.utils.autoreload import DJANGO_AUTORELOAD_ENV

from parley.startup import prepare_site, welcome
from parley.supervisor import supervised_sandbox


class Command(runserver.Command):
    help = "Run Django's development server, with the sandbox and the bundled courses."
    addr: str

    def run(self, **options: Any) -> None:
        if os.environ.get(DJANGO_AUTORELOAD_ENV):
            # The reloader's child. Its parent keeps the sandbox through each reload.
            super().run(**options)
            return
        with supervised_sandbox() as sandbox:
            prepare_site()
            sandbox.wait_until_ready(seconds=10)
            super().run(**options)

    def on_bind(self, server_port: int) -> None:
        host = f"[{self.addr}]" if ":" in self.addr else self.addr
        self.stdout.write(welcome(f"http://{host}:{server_port}"))
        self.stdout.flush()
