"""`python -m … WAY FILE` prints a CSV export, by the command or the console, and loads FILE after its first batch."""

import os
import subprocess
import sys

import django

from tests.waiting import PATIENCE_SECONDS


def main(way, file):
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from loader_admin.services.catalog import exports

    read_batch, unloaded = exports.exported_records, [file]

    def overtaken(*arguments):
        batch = read_batch(*arguments)
        if unloaded:
            command = [sys.executable, "-m", "loader_admin", "load", "case", unloaded.pop()]
            subprocess.run(command, check=True, stdout=sys.stderr, timeout=PATIENCE_SECONDS)
        return batch

    exports.BATCH, exports.exported_records = 1, overtaken
    if way == "command":
        call_command("export", "item", format="csv")
        return
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("reader"))
    sys.stdout.buffer.write(client.get("/catalog/export/").getvalue())


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "loader_admin.infra.settings"
    django.setup()
    main(*sys.argv[1:])
