"""Apart from the new tables, because PostgreSQL cannot index a table whose rows its transaction has just changed."""

from django.apps.registry import Apps
from django.db import migrations


def version_and_link_adapters(apps: Apps, schema_editor: object) -> None:
    """Give each adapter its first version, and its key to each loader and old version that names it."""
    versions = apps.get_model("loader_admin", "AdapterVersion").objects
    keys = {}
    for adapter in apps.get_model("loader_admin", "Adapter").objects.all():
        keys[adapter.name] = adapter.pk
        versions.create(adapter=adapter, number=1, stored=adapter.stored)
        versions.filter(adapter=adapter).update(created_at=adapter.updated_at)
    for model in ("LoaderConfig", "ConfigVersion"):
        rows = apps.get_model("loader_admin", model).objects
        for row in rows.all():
            rows.filter(pk=row.pk).update(adapter=keys.get(row.stored.get("adapter")))


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0007_rule_versions")]

    operations = [migrations.RunPython(version_and_link_adapters)]
