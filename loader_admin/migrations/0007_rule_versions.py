import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import loader_admin.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("loader_admin", "0006_kinds_and_jobs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name="adapter",
            old_name="definition",
            new_name="stored",
        ),
        migrations.RenameField(
            model_name="configversion",
            old_name="definition",
            new_name="stored",
        ),
        migrations.RenameField(
            model_name="loaderconfig",
            old_name="definition",
            new_name="stored",
        ),
        migrations.AddField(
            model_name="configversion",
            name="adapter",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="loader_admin.adapter",
            ),
        ),
        migrations.AddField(
            model_name="loaderconfig",
            name="adapter",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="loader_admin.adapter",
            ),
        ),
        migrations.CreateModel(
            name="AdapterVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", loader_admin.models.fields.OrderedJSONField()),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "adapter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="loader_admin.adapter"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("adapter", "number"), name="adapter_version_number")],
            },
        ),
    ]
