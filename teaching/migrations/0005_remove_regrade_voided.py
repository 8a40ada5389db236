from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("teaching", "0004_regrade_notes"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="regrade",
            name="voided",
        ),
    ]
