import json
from collections.abc import Iterator
from typing import Any

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import migrations, models


def remember_last_files(apps: Apps, schema_editor: object) -> None:
    """Each loader's first file after the upgrade is then checked against its last one before."""
    loads = apps.get_model("loader_admin", "LoaderProcess").objects.filter(status="COMPLETED", undoes=None)
    applied = loads.exclude(undos__status="COMPLETED").order_by("-finished_at")
    for config in apps.get_model("loader_admin", "LoaderConfig").objects.all():
        last = applied.filter(config=config).first()
        if last is None or not last.results:
            continue
        try:
            with default_storage.open(last.results) as manifest:
                results = json.load(manifest)
        except FileNotFoundError:
            continue
        sources = [last.snapshot["config"], last.snapshot.get("adapter") or {}]
        setting = next(filter(None, (rules.get("source", {}).get("currency") for rules in sources)), None)
        last.baseline = last.baseline | {"facts": list(facts_in(results, setting))}
        last.save(update_fields=["baseline"])


def facts_in(results: dict[str, Any], currency_setting: str | None) -> Iterator[tuple[str, str, str]]:
    evidence = results["evidence"]
    marks = {mark for column in evidence.values() for mark in column.get("decimal_marks", [])}
    if len(marks) == 1:
        yield "decimalMark", "", min(marks)
    for column in results["steps"][-1]["columns"]:
        seen = evidence.get(column["header"] or column["name"], {}).get("currencies", [])
        # Without the setting, a column whose amounts were stored had one currency, as a sign or a code.
        if seen and (currency_setting or sum(currency.isalpha() for currency in seen) <= 1):
            yield "currency", column["name"], currency_setting or max(seen, key=len)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0004_preprocessor")]

    operations = [
        migrations.AddField(
            model_name="property",
            name="currency",
            field=models.CharField(blank=True, max_length=3),
        ),
        migrations.RunPython(remember_last_files, migrations.RunPython.noop),
    ]
