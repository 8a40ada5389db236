import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                (
                    "subject",
                    models.TextField(
                        blank=True, help_text="Only one job at a time may work on it."
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                (
                    "next_url",
                    models.TextField(help_text="Where the user goes after it. {job} is its id."),
                ),
                ("back_url", models.TextField(help_text="Where they can start it again.")),
                (
                    "if_broken",
                    models.TextField(help_text="What to tell them if it ends in an error."),
                ),
                ("task_id", models.CharField(blank=True, max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "notes",
                    models.JSONField(
                        default=dict, help_text="What a second run must know of the first."
                    ),
                ),
                (
                    "step",
                    models.TextField(blank=True, help_text="Empty while it waits in the queue."),
                ),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("failed", models.BooleanField(default=False)),
                ("outcome", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="upload_parts",
                        to="jobs.job",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished_at", None), models.Q(("subject", ""), _negated=True)),
                fields=("subject",),
                name="one_job_at_a_time",
            ),
        ),
    ]
