import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import loader_admin.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0015_who_said_what"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="HostKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=300, unique=True)),
                ("fingerprint", models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="StandingFault",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.CharField(max_length=50, unique=True)),
                ("event_type", models.CharField(max_length=20)),
                ("identity", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="loaderconfig",
            name="fetch_secrets",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="loaderprocess",
            name="commit_number",
            field=models.BigIntegerField(null=True, unique=True),
        ),
        migrations.CreateModel(
            name="Expectation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("every", models.DurationField()),
                ("since", models.DateTimeField()),
                (
                    "config",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="expectation",
                        to="loader_admin.loaderconfig",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Fetch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("WAITING", "Waiting"),
                            ("DONE", "Done"),
                            ("UNCHANGED", "Nothing new"),
                            ("HELD", "Held"),
                            ("FAILED", "Failed"),
                            ("DISCARDED", "Discarded"),
                        ],
                        default="WAITING",
                        max_length=10,
                    ),
                ),
                ("failed_tries", models.PositiveSmallIntegerField(default=0)),
                ("message", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("dry_run", models.BooleanField(default=False)),
                (
                    "config",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fetches",
                        to="loader_admin.loaderconfig",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "fetches",
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="FetchedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_dry_run", models.BooleanField(default=False)),
                ("address", models.TextField()),
                ("name", models.TextField()),
                ("size", models.BigIntegerField()),
                ("modified", models.FloatField()),
                ("etag", models.TextField(blank=True)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                (
                    "config",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fetched_files",
                        to="loader_admin.loaderconfig",
                    ),
                ),
                (
                    "fetch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="files",
                        to="loader_admin.fetch",
                    ),
                ),
                (
                    "process",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="fetched",
                        to="loader_admin.loaderprocess",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Recipient",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("name", models.CharField(max_length=200, unique=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("secrets", models.TextField(blank=True)),
                ("loaders", models.ManyToManyField(related_name="recipients", to="loader_admin.loaderconfig")),
            ],
            options={
                "verbose_name": "notice",
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("WAITING", "Waiting"),
                            ("DONE", "Done"),
                            ("UNCHANGED", "Nothing new"),
                            ("HELD", "Held"),
                            ("FAILED", "Failed"),
                            ("DISCARDED", "Discarded"),
                        ],
                        default="WAITING",
                        max_length=10,
                    ),
                ),
                ("failed_tries", models.PositiveSmallIntegerField(default=0)),
                ("message", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("event", loader_admin.models.fields.OrderedJSONField()),
                (
                    "recipient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="loader_admin.recipient"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SavedExport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("name", models.CharField(max_length=200, unique=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("secrets", models.TextField(blank=True)),
                ("pull_digest", models.CharField(blank=True, max_length=64)),
                ("file", models.CharField(blank=True, max_length=200)),
                ("filename", models.CharField(blank=True, max_length=255)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("rows", models.BigIntegerField(null=True)),
                ("made_at", models.DateTimeField(null=True)),
                ("delivered", models.TextField(blank=True)),
                (
                    "loader",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exports",
                        to="loader_admin.loaderconfig",
                    ),
                ),
            ],
            options={
                "verbose_name": "export",
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("WAITING", "Waiting"),
                            ("DONE", "Done"),
                            ("UNCHANGED", "Nothing new"),
                            ("HELD", "Held"),
                            ("FAILED", "Failed"),
                            ("DISCARDED", "Discarded"),
                        ],
                        default="WAITING",
                        max_length=10,
                    ),
                ),
                ("failed_tries", models.PositiveSmallIntegerField(default=0)),
                ("message", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("is_demanded", models.BooleanField(default=False)),
                ("rows", models.BigIntegerField(null=True)),
                ("left_out", models.BigIntegerField(default=0)),
                ("approved_rows", models.BigIntegerField(null=True)),
                ("approved_by_name", models.CharField(blank=True, max_length=150)),
                (
                    "export",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="loader_admin.savedexport",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("cron", models.TextField()),
                ("time_zone", models.CharField(blank=True, max_length=100)),
                (
                    "config",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedule",
                        to="loader_admin.loaderconfig",
                    ),
                ),
                (
                    "export",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedule",
                        to="loader_admin.savedexport",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RecipientVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "recipient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="loader_admin.recipient",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("recipient", "number"), name="recipient_version_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="ExportVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "loader",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="loader_admin.loaderconfig",
                    ),
                ),
                (
                    "export",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="loader_admin.savedexport",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("export", "number"), name="export_version_number")],
            },
        ),
    ]
