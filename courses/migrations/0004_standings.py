import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def ask_for_rebuilds(apps, schema_editor):
    pending = apps.get_model("courses", "PendingRebuild")
    courses = apps.get_model("courses", "Course").objects.values_list("pk", flat=True)
    pending.objects.bulk_create(pending(course_id=pk) for pk in courses)


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0003_archived_course_and_withdrawn_revision"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PendingRebuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("basis", models.BigIntegerField(default=0)),
                (
                    "pattern",
                    models.TextField(
                        blank=True, help_text="1 or 0 for each lesson: is it complete?"
                    ),
                ),
                ("completed", models.PositiveIntegerField(default=0)),
                ("mean_first", models.FloatField(blank=True, null=True)),
                ("mean_best", models.FloatField(blank=True, null=True)),
                (
                    "failing_in",
                    models.BigIntegerField(blank=True, help_text="A lesson's id.", null=True),
                ),
                (
                    "stuck_in",
                    models.BigIntegerField(blank=True, help_text="A lesson's id.", null=True),
                ),
                ("stuck_tries", models.PositiveIntegerField(default=0)),
                ("last_active", models.DateTimeField(blank=True, null=True)),
                ("ticks", models.JSONField(default=dict, help_text="When it was completed.")),
                ("quizzes", models.JSONField(default=dict, help_text="A QuizWork.")),
                ("labs", models.JSONField(default=dict, help_text="A LabWork for each lab's key.")),
                (
                    "course",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standings",
                        to="courses.course",
                    ),
                ),
                (
                    "learner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standings",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["course", "basis"], name="standing_basis"),
                    models.Index(
                        fields=[
                            "course",
                            "pattern",
                            "learner",
                            "completed",
                            "mean_first",
                            "mean_best",
                            "failing_in",
                            "stuck_in",
                            "last_active",
                        ],
                        name="standing_totals",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("learner", "course"), name="one_standing")
                ],
            },
        ),
        migrations.RunPython(ask_for_rebuilds, migrations.RunPython.noop),
    ]
