from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.utils import timezone

from courses.management.lookup import find_course
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from teaching.cohorts import Cohort
from teaching.reports.downloads import csv_chunks, progress_lines


class Command(BaseCommand):
    help = "Print a course's progress as CSV. Times are in UTC."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="the course's slug")

    def handle(self, *args: Any, course: str, **options: Any) -> None:
        found = find_course(course)
        close_overdue(Attempt.objects.filter(lesson__course=found))
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        for chunk in csv_chunks(progress_lines(Cohort.of(found), timezone.get_default_timezone())):
            self.stdout.write(chunk, ending="")
