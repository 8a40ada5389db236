from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.template.defaultfilters import pluralize

from courses.management.lookup import find_course
from courses.models import Course
from teaching.rebuilding import rebuild_course


class Command(BaseCommand):
    help = "Work out stored results and progress again, from attempts, completions and labs."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", nargs="?", help="a slug (default: all)")

    def handle(self, *args: Any, course: str | None, **options: Any) -> None:
        for each in [find_course(course)] if course else Course.objects.all():
            learners = rebuild_course(each.pk)
            self.stdout.write(f"Rebuilt {each.slug}: {learners} learner{pluralize(learners)}.")
