"""For commands that take the slug of a course."""

from django.core.management import CommandError

from courses.models import Course


def find_course(slug: str) -> Course:
    try:
        return Course.objects.get(slug=slug)
    except Course.DoesNotExist:
        slugs = ", ".join(Course.objects.values_list("slug", flat=True))
        hint = f"The courses are: {slugs}." if slugs else "Import one, or run `parley serve` once."
        raise CommandError(f"There is no course “{slug}”. {hint}") from None
