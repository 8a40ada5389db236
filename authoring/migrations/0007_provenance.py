from hashlib import sha256

from django.db import migrations, models


def note_replaced_texts(apps, schema_editor):
    """So that a copy from before the upgrade is known to lack what later imports brought."""
    imported = apps.get_model("courses", "Revision").objects.filter(note="Imported").order_by("pk")
    for row in apps.get_model("authoring", "Baseline").objects.filter(name=""):
        for key, lesson in row.state["lessons"]:
            sources = imported.filter(lesson=key).values_list("source", flat=True)
            digests = [sha256(source.encode()).hexdigest() for source in sources]
            if lesson["digest"] in digests[1:]:
                row.former[lesson["path"]] = digests[: digests.index(lesson["digest"], 1)]
        row.place = ""
        row.save()


class Migration(migrations.Migration):
    dependencies = [("authoring", "0006_replaced_pictures")]

    operations = [
        migrations.AddField(
            model_name="baseline",
            name="former",
            field=models.JSONField(
                default=dict, help_text="Each value that its imports have replaced."
            ),
        ),
        migrations.AddField(
            model_name="baseline",
            name="provenance",
            field=models.JSONField(default=dict, help_text="What the disk and git told of it."),
        ),
        migrations.RunPython(note_replaced_texts, migrations.RunPython.noop),
    ]
