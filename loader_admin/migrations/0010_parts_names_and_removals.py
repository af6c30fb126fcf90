import json
from collections.abc import Iterator
from contextlib import suppress

import polars as pl
from django.apps.registry import Apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import migrations, models
from django.db.models.functions import Coalesce

import loader_admin.models.fields


def keep_names(apps: Apps, schema_editor: object) -> None:
    users = apps.get_model(settings.AUTH_USER_MODEL).objects

    def name_of(field: str) -> Coalesce:
        return Coalesce(models.Subquery(users.filter(pk=models.OuterRef(field)).values("username")), models.Value(""))

    processes = apps.get_model("loader_admin", "LoaderProcess").objects
    processes.update(started_by_name=name_of("started_by"), approved_by_name=name_of("approved_by"))


def note_removals(apps: Apps, schema_editor: object) -> None:
    removal = apps.get_model("loader_admin", "MemberRemoval")
    completed = apps.get_model("loader_admin", "LoaderProcess").objects.filter(status="COMPLETED").exclude(changes="")
    for pk, manifest, assortments, projects in completed.values_list("pk", "changes", "assortments", "projects"):
        if not any(tally["deletes"] for tally in [*assortments.values(), *projects.values()]):
            continue
        with suppress(FileNotFoundError):
            for members in members_removed(manifest):
                rows = (removal(scope=scope, federated_id=id, process_id=pk) for scope, id in members.iter_rows())
                removal.objects.bulk_create(rows, batch_size=1_000)


def members_removed(manifest: str) -> Iterator[pl.DataFrame]:
    with default_storage.open(manifest) as file:
        parts = json.load(file)["parts"]
    for part in parts:
        with default_storage.open(part["file"]) as file:
            changes = pl.read_parquet(file.read(), columns=["scope", "id", "action"])
        is_member = pl.col("scope").str.contains("^(assortment|project):")
        yield changes.filter(is_member, action="delete").select("scope", "id")


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0009_hash_tokens")]

    operations = [
        migrations.AddField(
            model_name="loaderprocess",
            name="started_by_name",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AddField(
            model_name="loaderprocess",
            name="approved_by_name",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AddField(
            model_name="loaderprocess",
            name="part_of",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=models.PROTECT, related_name="+", to="loader_admin.feed"
            ),
        ),
        migrations.CreateModel(
            name="MemberRemoval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", loader_admin.models.fields.BytewiseTextField()),
                ("federated_id", loader_admin.models.fields.BytewiseTextField()),
                ("process_id", models.BigIntegerField()),
            ],
            options={"indexes": [models.Index(fields=["federated_id"], name="removal_item")]},
        ),
        migrations.RunPython(keep_names, migrations.RunPython.noop),
        migrations.RunPython(note_removals, migrations.RunPython.noop),
    ]
