from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0012_asset_bytes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="role",
            name="learners_have_a_class_and_authors_none",
        ),
        migrations.AlterField(
            model_name="role",
            name="kind",
            field=models.CharField(
                choices=[
                    ("author", "Author"),
                    ("instructor", "Instructor"),
                    ("learner", "Learner"),
                    ("guest", "Guest"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("kind", "instructor"),
                    models.Q(("course_class", None), ("kind", "author")),
                    models.Q(("course_class__isnull", False), ("kind__in", ["learner", "guest"])),
                    _connector="OR",
                ),
                name="learners_have_a_class_and_authors_none",
            ),
        ),
    ]
