import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("authoring", "0004_staging"),
        ("courses", "0007_schedule"),
    ]

    operations = [
        migrations.AddField(
            model_name="staging",
            name="copy_of",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="courses.course",
            ),
        ),
    ]
