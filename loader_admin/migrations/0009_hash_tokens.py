"""Hashes the tokens of the first release, and erases their text. If it is killed, it can be run again."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from knox.crypto import hash_token
from knox.settings import CONSTANTS

CLEAR = "authtoken_token"
COPY = f"""
    INSERT INTO loader_admin_apitoken (digest, token_key, name, user_id, created)
    SELECT %s, %s, 'Made before tokens had names', user_id, created FROM {CLEAR} WHERE key = %s
"""


def hash_tokens(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if CLEAR not in editor.connection.introspection.table_names():
        return
    with editor.connection.cursor() as cursor:
        cursor.execute(f"SELECT key FROM {CLEAR}")
        for (key,) in cursor.fetchall():
            cursor.execute(COPY, [hash_token(key), key[: CONSTANTS.TOKEN_KEY_LENGTH], key])
        cursor.execute(f"DELETE FROM {CLEAR}")
    # The log of the users' pages called a token by its text.
    logged = apps.get_model("admin", "LogEntry").objects.filter(content_type__app_label="authtoken")
    logged.update(object_repr="API token")


def erase_text(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if CLEAR not in editor.connection.introspection.table_names():
        return
    with editor.connection.cursor() as cursor:
        if editor.connection.vendor == "sqlite":
            # What is deleted stays in free pages and in the log. The copy that VACUUM makes may not fit in memory.
            cursor.execute("PRAGMA temp_store = FILE")
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA temp_store = MEMORY")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute(f"DROP TABLE {CLEAR}")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("loader_admin", "0009_api_tokens"), ("admin", "0003_logentry_add_action_flag_choices")]
    operations = [
        migrations.RunPython(hash_tokens, migrations.RunPython.noop, atomic=True),
        migrations.RunPython(erase_text, migrations.RunPython.noop),
    ]
