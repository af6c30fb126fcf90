import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import loader_admin.models.feeds
import loader_admin.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="EntityType",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=200, unique=True)),
                ("label", models.CharField(max_length=200)),
                ("archived", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["path"],
            },
        ),
        migrations.CreateModel(
            name="LoaderConfig",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("definition", loader_admin.models.fields.OrderedJSONField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="OptionSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("identifier", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
            ],
            options={
                "ordering": ["identifier"],
            },
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.FileField(upload_to=loader_admin.models.feeds.stored_name)),
                ("filename", models.CharField(max_length=255)),
                ("size", models.BigIntegerField()),
                ("column_mappings", loader_admin.models.fields.OrderedJSONField(blank=True, default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "config",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="feeds",
                        to="loader_admin.loaderconfig",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Assortment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("identifier", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assortments",
                        to="loader_admin.project",
                    ),
                ),
            ],
            options={
                "ordering": ["identifier"],
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", loader_admin.models.fields.BytewiseTextField()),
                ("federated_id", loader_admin.models.fields.BytewiseTextField()),
                ("type_path", loader_admin.models.fields.BytewiseTextField()),
                ("name", models.TextField(blank=True)),
                ("parent", loader_admin.models.fields.BytewiseTextField(blank=True)),
                ("data", models.TextField()),
                ("search", models.TextField()),
                ("last_process_id", models.BigIntegerField()),
                ("creator_config_id", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["scope", "federated_id", "type_path", "creator_config_id", "last_process_id", "search"],
                        name="record_listing",
                    ),
                    models.Index(condition=models.Q(("parent__gt", "")), fields=["parent"], name="record_parent"),
                ],
                "constraints": [models.UniqueConstraint(fields=("scope", "federated_id"), name="record_key")],
            },
        ),
        migrations.CreateModel(
            name="RecordCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.TextField()),
                ("type_path", models.TextField()),
                ("count", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("scope", "type_path"), name="record_count_key")],
            },
        ),
        migrations.CreateModel(
            name="ConfigVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("definition", loader_admin.models.fields.OrderedJSONField()),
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
                    "config",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="loader_admin.loaderconfig",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [models.UniqueConstraint(fields=("config", "number"), name="config_version_number")],
            },
        ),
        migrations.CreateModel(
            name="LoaderProcess",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("config_name", models.CharField(max_length=200)),
                ("snapshot", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("dry_run", models.BooleanField(default=False)),
                ("idempotency_key", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "Queued"),
                            ("RUNNING", "Running"),
                            ("AWAITING_CALLBACK", "Waiting for the preprocessor"),
                            ("AWAITING_REVIEW", "Needs review"),
                            ("COMPLETED", "Completed"),
                            ("FAILED", "Failed"),
                            ("CANCELLED", "Cancelled"),
                        ],
                        db_index=True,
                        default="PENDING",
                        max_length=20,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("foreground", models.BooleanField(default=False)),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("results", models.CharField(blank=True, max_length=200)),
                ("changes", models.CharField(blank=True, max_length=200)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("activity", models.CharField(blank=True, max_length=200)),
                ("progress", models.FloatField(default=0)),
                ("steps", loader_admin.models.fields.OrderedJSONField(default=list)),
                ("counts", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("assortments", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("projects", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("source", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("headers", loader_admin.models.fields.OrderedJSONField(default=list)),
                ("baseline", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("hold_reasons", loader_admin.models.fields.OrderedJSONField(default=list)),
                ("failure_area", models.CharField(blank=True, max_length=30)),
                ("failure", loader_admin.models.fields.OrderedJSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("approved_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "config",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="processes",
                        to="loader_admin.loaderconfig",
                    ),
                ),
                (
                    "feed",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="processes",
                        to="loader_admin.feed",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undos",
                        to="loader_admin.loaderprocess",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "loader processes",
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("idempotency_key", ""), _negated=True),
                        fields=("idempotency_key",),
                        name="process_idempotency_key",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status__in", ["FAILED", "CANCELLED"]), _negated=True),
                        fields=("undoes",),
                        name="process_undone_once",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Option",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("label", models.CharField(max_length=200)),
                ("code", models.CharField(blank=True, max_length=200)),
                ("archived", models.BooleanField(default=False)),
                (
                    "option_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="options", to="loader_admin.optionset"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("option_set", "key"), name="option_key")],
            },
        ),
        migrations.CreateModel(
            name="Property",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.CharField(max_length=200)),
                ("label", models.CharField(max_length=200)),
                ("type", models.CharField(max_length=20)),
                ("unit", models.CharField(blank=True, max_length=10)),
                ("precision", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("target", models.CharField(blank=True, max_length=200)),
                ("required", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("keep_case", models.BooleanField(default=False)),
                ("level", models.CharField(default="option", max_length=10)),
                (
                    "entity_type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="properties",
                        to="loader_admin.entitytype",
                    ),
                ),
                (
                    "option_set",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="properties",
                        to="loader_admin.optionset",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("entity_type", "slug"), name="property_slug")],
            },
        ),
    ]
