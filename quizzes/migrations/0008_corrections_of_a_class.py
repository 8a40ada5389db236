from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("quizzes", "0007_clock_apart_from_close"),
    ]

    operations = [
        migrations.AddField(
            model_name="correction",
            name="of_a_class",
            field=models.BooleanField(default=False, help_text="Even once the class is deleted."),
        ),
    ]
