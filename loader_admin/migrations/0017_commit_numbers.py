from typing import Any

from django.db import migrations


def number_commits(apps: Any, schema_editor: Any) -> None:
    """So far, the order of commits was that of their times."""
    processes = apps.get_model("loader_admin", "LoaderProcess").objects
    committed = processes.filter(status="COMPLETED").order_by("finished_at", "pk").values_list("pk", flat=True)
    for number, pk in enumerate(list(committed), start=1):
        processes.filter(pk=pk).update(commit_number=number)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0016_transfers")]

    operations = [migrations.RunPython(number_commits, migrations.RunPython.noop)]
