import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("authoring", "0001_initial"),
        ("courses", "0003_archived_course_and_withdrawn_revision"),
    ]

    operations = [
        migrations.CreateModel(
            name="RemovedAsset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="baseline",
            name="baseline_name",
        ),
        migrations.RemoveField(
            model_name="original",
            name="front",
        ),
        migrations.AddField(
            model_name="baseline",
            name="place",
            field=models.CharField(
                blank=True, help_text="The digest of its path on disk.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="baseline",
            name="sender",
            field=models.CharField(blank=True, help_text="Who imported the copy.", max_length=30),
        ),
        migrations.AlterField(
            model_name="baseline",
            name="name",
            field=models.CharField(
                help_text="PLAIN, BUNDLED, SINGLE or an export's mark.", max_length=20
            ),
        ),
        migrations.AddConstraint(
            model_name="baseline",
            constraint=models.UniqueConstraint(
                fields=("course", "name", "sender", "place"), name="one_copy"
            ),
        ),
        migrations.AddField(
            model_name="removedasset",
            name="asset",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="removal",
                to="courses.asset",
            ),
        ),
    ]
