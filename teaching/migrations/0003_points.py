from django.db import migrations, models

import quizzes.scores

NAMES = {
    "old_right": "old_earned",
    "old_total": "old_possible",
    "new_right": "new_earned",
    "new_total": "new_possible",
}


class Migration(migrations.Migration):
    dependencies = [("teaching", "0002_links_and_removals")]

    operations = [
        *(migrations.RenameField("scorechange", old, new) for old, new in NAMES.items()),
        *(
            migrations.AlterField("scorechange", name, quizzes.scores.FractionField())
            for name in NAMES.values()
        ),
        migrations.AddField(
            model_name="regrade",
            name="note",
            field=models.TextField(blank=True, help_text="What was decided."),
        ),
        migrations.AddField(
            model_name="regrade", name="reason", field=models.CharField(blank=True, max_length=300)
        ),
    ]
