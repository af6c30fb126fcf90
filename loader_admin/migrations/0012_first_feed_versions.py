"""Apart from the new table, because PostgreSQL cannot index a table whose rows its transaction has just changed."""

from django.apps.registry import Apps
from django.db import migrations


def version_feed_mappings(apps: Apps, schema_editor: object) -> None:
    versions = apps.get_model("loader_admin", "FeedVersion").objects
    for feed in apps.get_model("loader_admin", "Feed").objects.iterator():
        if feed.column_mappings:
            versions.create(feed=feed, number=1, stored={"columnMappings": feed.column_mappings})
            versions.filter(feed=feed).update(created_at=feed.created_at)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0011_aliases_and_feed_versions")]

    operations = [migrations.RunPython(version_feed_mappings, migrations.RunPython.noop)]
