"""The catalog's filters, with the one that needs to know of earlier loads."""

from datetime import date

import polars as pl
from django.http import QueryDict

from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.query import EntityFilter
from loader_admin.services.processes.earlier import absent_from
from pipeline.definitions.schema import Schema


def catalog_filter(query: QueryDict, schema: Schema) -> EntityFilter:
    return EntityFilter(query, schema, missing_ids)


def missing_ids(config_id: int, since: date | None) -> pl.Series:
    """The ids that the loader's last file lacked. With a day, those that its files have lacked since then or longer."""
    absent = absent_from(config_id)
    if absent is None:
        return pl.Series(dtype=pl.String)
    if since:
        loads = LoaderProcess.objects.filter(config=config_id, finished_at__date__lte=since).values_list(
            "pk", flat=True
        )
        absent = absent.filter(pl.col("since").is_in(list(loads)))
    return absent["id"]
