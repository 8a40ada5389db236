from typing import Any

from django.core.management import BaseCommand

from parley.serving.job_worker import work


class Command(BaseCommand):
    help = "Run one more job worker. `parley serve` already runs one."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write("Waiting for jobs.")
        self.stdout.flush()
        work()
