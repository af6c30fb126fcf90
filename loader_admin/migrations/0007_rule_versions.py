from django.conf import settings
from django.db import migrations, models

from loader_admin.models.fields import OrderedJSONField

ADAPTER = "loader_admin.adapter"


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0006_kinds_and_jobs"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.RenameField("adapter", "definition", "stored"),
        migrations.RenameField("configversion", "definition", "stored"),
        migrations.RenameField("loaderconfig", "definition", "stored"),
        migrations.AddField(
            "configversion", "adapter", models.ForeignKey(ADAPTER, models.SET_NULL, "+", blank=True, null=True)
        ),
        migrations.AddField(
            "loaderconfig", "adapter", models.ForeignKey(ADAPTER, models.PROTECT, "+", blank=True, null=True)
        ),
        migrations.CreateModel(
            name="AdapterVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stored", OrderedJSONField()),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("adapter", models.ForeignKey(ADAPTER, models.CASCADE, related_name="versions")),
                ("author", models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, "+", null=True)),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("adapter", "number"), name="adapter_version_number")],
            },
        ),
    ]
