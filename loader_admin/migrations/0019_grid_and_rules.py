import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import loader_admin.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0018_delivered_rows"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Lookup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("name", models.CharField(max_length=200, unique=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RecordBlock",
            fields=[
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("stamp", models.UUIDField(default=uuid.uuid4)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RecordWords",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("words", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="SavedView",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("query", models.TextField()),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="loaderprocess",
            name="figures",
            field=loader_admin.models.fields.OrderedJSONField(default=dict),
        ),
        migrations.AddField(
            model_name="option",
            name="parent",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="property",
            name="format",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="property",
            name="max",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="property",
            name="max_length",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="property",
            name="min",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="property",
            name="pattern",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="property",
            name="picture",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="property",
            name="recommended",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="property",
            name="unique",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="LookupVersion",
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
                    "lookup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="loader_admin.lookup"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("lookup", "number"), name="lookup_version_number")],
            },
        ),
    ]
