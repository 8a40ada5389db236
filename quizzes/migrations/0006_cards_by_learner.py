import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("quizzes", "0005_results"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="card",
            name="readiness",
        ),
        migrations.AlterField(
            model_name="card",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cards",
                to="quizzes.question",
            ),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(
                fields=["learner", "question", "known", "due_at", "answered_at"], name="readiness"
            ),
        ),
    ]
