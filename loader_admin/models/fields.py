"""Fields that make PostgreSQL behave as SQLite does."""

import json
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class BytewiseTextField(models.TextField):
    """Text that is sorted by bytes, as the pipeline sorts ids, rather than by the server's locale."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return 'text COLLATE "C"' if connection.vendor == "postgresql" else "text"


class OrderedJSONField(models.JSONField):
    """JSON kept as text, because `jsonb` reorders keys and people's mappings have an order."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        return json.dumps(value)
