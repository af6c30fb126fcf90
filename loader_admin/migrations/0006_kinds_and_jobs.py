from django.apps.registry import Apps
from django.db import migrations, models


def describe_existing_processes(apps: Apps, schema_editor: object) -> None:
    """Each gets its kind, and those that were queued or running stay due."""
    processes = apps.get_model("loader_admin", "LoaderProcess").objects
    processes.exclude(undoes=None).update(kind="undo")
    processes.filter(status__in=["PENDING", "RUNNING"]).update(due_at=models.F("created_at"))
    processes.filter(status="RUNNING").update(is_claimed=True)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0005_currency_and_memory")]

    operations = [
        migrations.CreateModel(
            name="CatalogRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.AddField("loaderprocess", "kind", models.CharField(default="load", max_length=30)),
        migrations.AddField("loaderprocess", "due_at", models.DateTimeField(null=True)),
        # Indexed apart: AddField would put that off until after the rows' update, which PostgreSQL can refuse.
        migrations.AlterField("loaderprocess", "due_at", models.DateTimeField(db_index=True, null=True)),
        migrations.AddField("loaderprocess", "is_claimed", models.BooleanField(default=False)),
        migrations.RenameField("preprocessorcall", "deadline", "due_at"),
        migrations.AlterField("preprocessorcall", "due_at", models.DateTimeField(db_index=True, null=True)),
        migrations.AddField("preprocessorcall", "is_claimed", models.BooleanField(default=False)),
        migrations.AddField("preprocessorcall", "attempt", models.PositiveIntegerField(default=0)),
        migrations.AddField("preprocessorcall", "interruptions", models.PositiveSmallIntegerField(default=0)),
        migrations.RunPython(describe_existing_processes, migrations.RunPython.noop),
    ]
