from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from courses.management.lookup import find_course
from learning.grades import is_being_regraded
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from teaching.cohorts import Cohort
from teaching.reports.downloads import at_one_moment, csv_chunks, progress_rows


class Command(BaseCommand):
    help = "Print a course's progress as CSV. Times are in UTC."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="the course's slug")

    def handle(self, *args: Any, course: str, **options: Any) -> None:
        found = find_course(course)
        if is_being_regraded(found):
            raise CommandError(f"{found} is being regraded. Try again once the site has finished.")
        close_overdue(Attempt.objects.filter(lesson__course=found))
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        cohort = Cohort.of(found)
        cohort.catch_up()
        rows = progress_rows(cohort, timezone.get_default_timezone())
        for chunk in csv_chunks(at_one_moment(found, rows)):
            self.stdout.write(chunk, ending="")
