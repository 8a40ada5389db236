from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.urls import reverse

from courses.management.lookup import find_course
from teaching.simulation import LEARNERS, MAX_LEARNERS, add_simulated_class, remove_simulated


class Command(BaseCommand):
    help = "Give a course a class of simulated learners, in place of any that it has."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="the course's slug")
        parser.add_argument(
            "--learners",
            type=int,
            default=LEARNERS,
            metavar="N",
            help=f"how many (default {LEARNERS})",
        )
        parser.add_argument("--remove", action="store_true", help="take them out again")

    def handle(self, *args: Any, course: str, learners: int, remove: bool, **options: Any) -> None:
        found = find_course(course)
        if remove:
            self.stdout.write(f"Removed {remove_simulated(found)} simulated learners from {found}.")
            return
        if not 1 <= learners <= MAX_LEARNERS:
            raise CommandError(f"--learners must be from 1 to {MAX_LEARNERS}, not {learners}.")
        if not found.lessons.live().exists():
            raise CommandError(f"{found} has no published lessons to simulate results for.")
        add_simulated_class(found, learners)
        report = settings.PARLEY_URL + reverse("teaching:report", args=[found.slug])
        self.stdout.write(f"Added {learners} simulated learners to {found}. See {report}")
