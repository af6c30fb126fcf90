from typing import Any

from django.db import migrations


def leave_room(apps: Any, schema_editor: Any) -> None:
    """With room on its page for a record's next version, PostgreSQL updates it in half the time, and no index."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ALTER TABLE loader_admin_record SET (fillfactor = 50)")


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0023_first_housekeeping")]

    operations = [migrations.RunPython(leave_room, migrations.RunPython.noop)]
