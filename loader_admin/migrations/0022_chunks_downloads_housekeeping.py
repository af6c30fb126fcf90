import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0021_narrower_listing_index"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Housekeeping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("tidied_until", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("number", models.PositiveIntegerField()),
                ("handover", models.CharField(max_length=200)),
                ("outcome", models.CharField(blank=True, max_length=200)),
                (
                    "process",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="loader_admin.loaderprocess",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Download",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("is_claimed", models.BooleanField(default=False)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("key", models.UUIDField(default=uuid.uuid4)),
                ("query", models.TextField(blank=True)),
                ("filename", models.TextField()),
                ("entities", models.BigIntegerField()),
                ("progress", models.FloatField(default=0)),
                ("file", models.CharField(blank=True, max_length=200)),
                ("failure", models.TextField(blank=True)),
                ("size", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="downloads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
    ]
