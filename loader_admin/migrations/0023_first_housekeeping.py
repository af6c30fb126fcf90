from datetime import timedelta
from typing import Any

from django.db import migrations
from django.utils import timezone


def schedule(apps: Any, schema_editor: Any) -> None:
    due_at = timezone.now() + timedelta(days=1)
    apps.get_model("loader_admin", "Housekeeping").objects.get_or_create(defaults={"due_at": due_at})


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0022_chunks_downloads_housekeeping")]

    operations = [migrations.RunPython(schedule, migrations.RunPython.noop)]
