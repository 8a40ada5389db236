import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import lti.addresses
import lti.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0013_guests"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Key",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kid",
                    models.CharField(
                        default=lti.models.new_token, max_length=32, unique=True, verbose_name="id"
                    ),
                ),
                ("private_pem", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="What to call the LMS.", max_length=100)),
                (
                    "token",
                    models.CharField(default=lti.models.new_token, max_length=32, unique=True),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name": "registration address",
                "verbose_name_plural": "registration addresses",
            },
        ),
        migrations.CreateModel(
            name="UsedNonce",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(max_length=64, unique=True)),
                ("used_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("deployment", models.CharField(max_length=255)),
                ("context", models.CharField(max_length=255)),
                ("title", models.TextField()),
                ("roster_url", models.TextField(blank=True)),
                ("columns_url", models.TextField(blank=True)),
                (
                    "scopes",
                    models.JSONField(
                        default=list, help_text="What the LMS allows in its gradebook."
                    ),
                ),
                (
                    "stamp",
                    models.CharField(
                        blank=True, help_text="Changes when a grade may have.", max_length=64
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lists_due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("roster_read_at", models.DateTimeField(blank=True, null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("trouble", models.TextField(blank=True)),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.course",
                    ),
                ),
                (
                    "course_class",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lms_link",
                        to="courses.courseclass",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField(blank=True, help_text="Blank until the LMS has made it.")),
                (
                    "lesson",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.lesson",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="columns",
                        to="lti.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("author", "Author"),
                            ("instructor", "Instructor"),
                            ("learner", "Learner"),
                            ("guest", "Guest"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "listed_as",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("author", "Author"),
                            ("instructor", "Instructor"),
                            ("learner", "Learner"),
                            ("guest", "Guest"),
                        ],
                        max_length=10,
                    ),
                ),
                ("launched_at", models.DateTimeField(blank=True, null=True)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="lti.link",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lms_places",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Platform",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "issuer",
                    models.CharField(help_text="Moodle calls it the platform ID.", max_length=255),
                ),
                ("client_id", models.CharField(max_length=255)),
                (
                    "deployments",
                    models.TextField(
                        blank=True, help_text="One to a line.", verbose_name="deployment ids"
                    ),
                ),
                (
                    "login_url",
                    models.CharField(
                        max_length=500,
                        validators=[lti.addresses.validate_addresses],
                        verbose_name="authentication request URL",
                    ),
                ),
                (
                    "token_url",
                    models.CharField(
                        max_length=500,
                        validators=[lti.addresses.validate_addresses],
                        verbose_name="access token URL",
                    ),
                ),
                (
                    "keys_url",
                    models.CharField(
                        max_length=500,
                        validators=[lti.addresses.validate_addresses],
                        verbose_name="public keyset URL",
                    ),
                ),
                (
                    "sites",
                    models.TextField(
                        blank=True,
                        help_text="Where people open the LMS, if not on the hosts above. One to a line.",
                        validators=[lti.addresses.validate_addresses],
                        verbose_name="other addresses",
                    ),
                ),
                (
                    "audience",
                    models.CharField(
                        blank=True,
                        help_text="Of requests for a token, if the LMS names one.",
                        max_length=500,
                    ),
                ),
                ("key_set", models.JSONField(default=dict, editable=False)),
                ("keys_read_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "client_id"), name="one_platform")
                ],
            },
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.course",
                    ),
                ),
                (
                    "platform",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="offers",
                        to="lti.platform",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="link",
            name="platform",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="links", to="lti.platform"
            ),
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=255)),
                (
                    "proof",
                    models.CharField(help_text="A digest of the password's hash.", max_length=64),
                ),
                ("welcomed", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "platform",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to="lti.platform",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "identities",
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "percent",
                    models.FloatField(blank=True, help_text="Null clears the grade.", null=True),
                ),
                (
                    "sent_at",
                    models.DateTimeField(
                        blank=True, help_text="Null asks to send it again.", null=True
                    ),
                ),
                ("refusal", models.TextField(blank=True)),
                (
                    "column",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="lti.column",
                    ),
                ),
                (
                    "learner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="column",
            constraint=models.UniqueConstraint(
                condition=models.Q(("url", ""), _negated=True),
                fields=("link", "url"),
                name="one_column",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("link", "user"), name="one_member"),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(fields=("platform", "course"), name="one_offer"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(
                fields=("platform", "deployment", "context", "course"), name="one_link"
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(
                fields=("platform", "subject"), name="one_account_a_subject"
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(
                fields=("platform", "user"), name="one_subject_an_account"
            ),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("column", "learner"), name="one_score"),
        ),
    ]
