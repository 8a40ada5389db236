from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from django.db import migrations


def zone_of(course_class):
    """That of the first instructor who has chosen one, the class's own before the course's."""
    instructors = course_class.course.roles.filter(kind="instructor").exclude(user__time_zone="")
    for teaching in course_class, None:
        if role := instructors.filter(course_class=teaching).order_by("pk").first():
            return role.user.time_zone
    return "UTC"


def mended(day):
    """A year typed as 27 was stored as 0027. Others that no form takes go to the nearest."""
    if day.year < 100:
        return day.replace(year=day.year + 2000)
    return min(max(day, date(2000, 1, 1)), date(2099, 12, 31))


def carry_over(apps, schema_editor):
    """A module was due until its day ended."""
    Window = apps.get_model("courses", "Window")
    for course_class in apps.get_model("courses", "CourseClass").objects.all():
        course_class.time_zone = zone_of(course_class)
        course_class.save(update_fields=["time_zone"])
        zone = ZoneInfo(course_class.time_zone)
        Window.objects.bulk_create(
            Window(
                course_id=course_class.course_id,
                course_class=course_class,
                module_id=due.module_id,
                ends_at=datetime.combine(mended(due.date), time(23, 59), zone),
            )
            for due in course_class.due_dates.all()
        )


class Migration(migrations.Migration):
    dependencies = [("courses", "0007_schedule")]

    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop)]
