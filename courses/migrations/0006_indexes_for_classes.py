from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0005_course_version"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="standing",
            name="standing_basis",
        ),
        migrations.RemoveIndex(
            model_name="standing",
            name="standing_totals",
        ),
        migrations.AddIndex(
            model_name="role",
            index=models.Index(fields=["course", "kind", "course_class", "user"], name="places"),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                fields=[
                    "course",
                    "learner",
                    "basis",
                    "pattern",
                    "completed",
                    "mean_first",
                    "mean_best",
                    "failing_in",
                    "stuck_in",
                    "last_active",
                ],
                name="standing_totals",
            ),
        ),
    ]
