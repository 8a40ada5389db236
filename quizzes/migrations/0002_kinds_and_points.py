from django.db import migrations, models

import quizzes.scores


class Migration(migrations.Migration):
    """The columns that 0003 fills. PostgreSQL cannot change rows and tables in one transaction."""

    dependencies = [("quizzes", "0001_initial")]

    operations = [
        migrations.RemoveIndex(model_name="attempt", name="scores"),
        migrations.RenameField(model_name="answer", old_name="picked", new_name="response"),
        migrations.AddField(
            model_name="answer",
            name="credit",
            field=quizzes.scores.FractionField(
                default=0, help_text="From 0 to 1, of the question's points."
            ),
        ),
        migrations.AddField(
            model_name="attempt", name="earned", field=quizzes.scores.FractionField(default=0)
        ),
        migrations.AddField(
            model_name="attempt", name="possible", field=quizzes.scores.FractionField(default=0)
        ),
        migrations.AddField(
            model_name="attempt",
            name="share",
            field=models.FloatField(
                blank=True, help_text="The score, for SQL. Null if no question counts.", null=True
            ),
        ),
    ]
