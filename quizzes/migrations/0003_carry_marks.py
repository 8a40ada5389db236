from django.db import migrations, models
from django.db.models.functions import Cast


def carry_marks(apps, schema_editor):
    apps.get_model("quizzes", "Answer").objects.filter(right=True).update(credit=1)
    attempts = apps.get_model("quizzes", "Attempt").objects
    attempts.update(
        earned=Cast("right", models.TextField()), possible=Cast("total", models.TextField())
    )
    attempts.filter(total__gt=0).update(
        share=Cast("right", models.FloatField()) / models.F("total")
    )


def name_kinds(apps, schema_editor):
    versions = apps.get_model("quizzes", "QuestionVersion").objects
    for pk in list(versions.values_list("pk", flat=True)):
        data = versions.get(pk=pk).data
        data["kind"] = "text" if data["blanks"] else "choice"
        data["blanks"] = [[{"text": text}] for text in data["blanks"]]
        data["stems"] = []
        versions.filter(pk=pk).update(data=data)


class Migration(migrations.Migration):
    dependencies = [("quizzes", "0002_kinds_and_points")]

    operations = [migrations.RunPython(carry_marks), migrations.RunPython(name_kinds)]
