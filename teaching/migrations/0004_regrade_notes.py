from django.db import migrations


def write_notes(apps, schema_editor):
    for regrade in apps.get_model("teaching", "Regrade").objects.all():
        if regrade.voided:
            numbers = ", ".join(map(str, regrade.voided))
            regrade.note = f"Void afterwards, by their numbers then: {numbers}"
            regrade.save(update_fields=["note"])


class Migration(migrations.Migration):
    dependencies = [("teaching", "0003_points")]

    operations = [migrations.RunPython(write_notes)]
