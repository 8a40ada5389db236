import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("courses", "0011_revision_contents")]

    operations = [
        migrations.CreateModel(
            name="AssetBytes",
            fields=[
                (
                    "asset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="bytes",
                        serialize=False,
                        to="courses.asset",
                    ),
                ),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.RunSQL(
            "INSERT INTO courses_assetbytes (asset_id, data) SELECT id, data FROM courses_asset",
            "UPDATE courses_asset SET data ="
            " (SELECT data FROM courses_assetbytes WHERE asset_id = courses_asset.id)",
        ),
        migrations.RemoveField(model_name="asset", name="data"),
    ]
