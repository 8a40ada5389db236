from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0010_language_and_cover"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="exercise_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="revision",
            name="has_mcp",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="revision",
            name="language",
            field=models.CharField(
                blank=True, help_text="Blank means the course's.", max_length=35
            ),
        ),
    ]
