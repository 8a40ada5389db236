from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from courses.management.lookup import find_course
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from teaching.cohorts import Cohort
from teaching.models import Regrade
from teaching.reports.downloads import csv_chunks, progress_lines, warn_of_regrades


class Command(BaseCommand):
    help = "Print a course's progress as CSV. Times are in UTC."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="the course's slug")

    def handle(self, *args: Any, course: str, **options: Any) -> None:
        found = find_course(course)
        if Regrade.objects.unfinished().filter(lesson__course=found).exists():
            raise CommandError(f"{found} is being regraded. Try again once the site has finished.")
        close_overdue(Attempt.objects.filter(lesson__course=found))
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        lines = progress_lines(Cohort.of(found), timezone.get_default_timezone())
        for chunk in csv_chunks(warn_of_regrades(found, lines)):
            self.stdout.write(chunk, ending="")
