import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import quizzes.scores


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0004_standings"),
        ("quizzes", "0004_rulings"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0, help_text="Those that count.")),
                ("first", quizzes.scores.FractionField(blank=True, null=True)),
                ("best", quizzes.scores.FractionField(blank=True, null=True)),
                (
                    "first_share",
                    models.FloatField(blank=True, help_text="The same, for SQL.", null=True),
                ),
                (
                    "best_share",
                    models.FloatField(blank=True, help_text="The same, for SQL.", null=True),
                ),
                ("passed", models.BooleanField(default=False)),
                (
                    "sheet",
                    models.BigIntegerField(
                        default=0, help_text="A digest of that attempt's answers."
                    ),
                ),
                ("marked_at", models.DateTimeField(help_text="The latest submission or regrade.")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="attempt",
            name="scores",
        ),
        migrations.AddField(
            model_name="result",
            name="first_attempt",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="quizzes.attempt",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="learner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="lesson",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="results",
                to="courses.lesson",
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                fields=[
                    "lesson",
                    "learner",
                    "first_share",
                    "best_share",
                    "passed",
                    "sheet",
                    "first_attempt",
                ],
                name="quiz_results",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("learner", "lesson"), name="one_result"),
        ),
    ]
