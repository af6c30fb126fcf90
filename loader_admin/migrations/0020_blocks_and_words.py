from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone

_BLOCK_RECORDS = 10_000
_WORDS = "loader_admin_recordwords"
# The words are cut and folded already, so neither database may do that in a way of its own.
_INDEXES = {
    "postgresql": [
        f"CREATE INDEX record_words ON {_WORDS} USING gin (array_to_tsvector(string_to_array(ltrim(words), ' ')))"
    ],
    "sqlite": [
        f"CREATE VIRTUAL TABLE {_WORDS}_index USING fts5"
        f"(words, content={_WORDS}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER {_WORDS}_insert AFTER INSERT ON {_WORDS} BEGIN "
        f"INSERT INTO {_WORDS}_index (rowid, words) VALUES (new.id, new.words); END",
        f"CREATE TRIGGER {_WORDS}_delete AFTER DELETE ON {_WORDS} BEGIN "
        f"INSERT INTO {_WORDS}_index ({_WORDS}_index, rowid, words) VALUES ('delete', old.id, old.words); END",
    ],
}


def add_index(apps: Any, schema_editor: Any) -> None:
    for statement in _INDEXES[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def drop_index(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("DROP INDEX record_words")
        return
    for kind, name in (("TRIGGER", "insert"), ("TRIGGER", "delete"), ("TABLE", "index")):
        schema_editor.execute(f"DROP {kind} {_WORDS}_{name}")


def add_blocks(apps: Any, schema_editor: Any) -> None:
    """All are due, so a worker indexes them afterwards."""
    block = apps.get_model("loader_admin", "RecordBlock")
    records = apps.get_model("loader_admin", "Record").objects
    numbers = records.annotate(number=F("id") / _BLOCK_RECORDS).values_list("number", flat=True).distinct()
    block.objects.bulk_create([block(id=number, due_at=timezone.now()) for number in numbers], ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0019_grid_and_rules")]

    operations = [
        migrations.RunPython(add_index, drop_index),
        migrations.RunPython(add_blocks, migrations.RunPython.noop),
    ]
