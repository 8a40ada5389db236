import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import quizzes.scores


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0003_archived_course_and_withdrawn_revision"),
        ("quizzes", "0003_carry_marks"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "own_key",
                    models.JSONField(
                        default=list, help_text="A response that replaces the source's key."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeyRelease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Override",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("credit", quizzes.scores.FractionField(blank=True, null=True)),
                ("reason", models.CharField(max_length=300)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.RemoveField(
            model_name="answer",
            name="last_save",
        ),
        migrations.RemoveField(
            model_name="answer",
            name="right",
        ),
        migrations.RemoveField(
            model_name="attempt",
            name="right",
        ),
        migrations.RemoveField(
            model_name="attempt",
            name="total",
        ),
        migrations.AddField(
            model_name="answer",
            name="accepted",
            field=models.JSONField(
                default=list, help_text="The parts that an acceptance made right."
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="flagged_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="given_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="overridden",
            field=models.BooleanField(default=False, help_text="Staff have set the credit."),
        ),
        migrations.AlterField(
            model_name="answer",
            name="response",
            field=models.JSONField(default=list, help_text="As the question's kind reads it."),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                fields=["learner", "lesson", "number", "share", "passed", "submitted_at"],
                name="scores",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("submitted_at", None)), fields=["deadline"], name="running"
            ),
        ),
        migrations.AddField(
            model_name="acceptance",
            name="course_class",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="courses.courseclass",
            ),
        ),
        migrations.AddField(
            model_name="acceptance",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="acceptances",
                to="quizzes.question",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="course_class",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="courses.courseclass",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="shown",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="corrections",
                to="quizzes.questionversion",
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="quizzes.questionversion",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="correction",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="quizzes.correction",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("correction__isnull", False)),
                fields=["correction"],
                name="corrected",
            ),
        ),
        migrations.AddField(
            model_name="keyrelease",
            name="course_class",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="key_releases",
                to="courses.courseclass",
            ),
        ),
        migrations.AddField(
            model_name="keyrelease",
            name="lesson",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="key_releases",
                to="courses.lesson",
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="overrides",
                to="quizzes.answer",
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="instructor",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="keyrelease",
            constraint=models.UniqueConstraint(
                fields=("lesson", "course_class"), name="one_key_release"
            ),
        ),
        migrations.AddConstraint(
            model_name="keyrelease",
            constraint=models.UniqueConstraint(
                condition=models.Q(("course_class", None)),
                fields=("lesson",),
                name="one_release_to_no_class",
            ),
        ),
    ]
