from zoneinfo import ZoneInfo

from django.db import migrations


def fill_in(apps, schema_editor):
    """Each certificate gets its day, and the passes that its learner had by then."""
    certificates = apps.get_model("learning", "Certificate").objects
    lessons = apps.get_model("courses", "Lesson").objects
    for certificate in certificates.select_related("learner"):
        zone = ZoneInfo(certificate.learner.time_zone or "UTC")
        certificate.issued_on = certificate.issued_at.astimezone(zone).date()
        quizzes = lessons.filter(
            course=certificate.course_id,
            title__in=certificate.lessons,
            published__question_count__gt=0,
        )
        passed = quizzes.filter(
            attempts__learner=certificate.learner_id,
            attempts__passed=True,
            attempts__submitted_at__lte=certificate.issued_at,
        )
        certificate.quizzes = quizzes.count()
        certificate.quizzes_passed = passed.distinct().count()
        certificate.save()


class Migration(migrations.Migration):
    dependencies = [("learning", "0002_grades"), ("quizzes", "0001_initial")]

    operations = [migrations.RunPython(fill_in)]
