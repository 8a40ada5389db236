from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0013_guests"),
        ("quizzes", "0008_corrections_of_a_class"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["marked_at"], name="latest_results"),
        ),
    ]
