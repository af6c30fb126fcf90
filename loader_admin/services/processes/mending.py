"""A load's rows with errors, as a file to mend and load."""

from collections.abc import Iterator

from loader_admin.models import LoaderProcess, Status
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.stored import context_from
from pipeline.catalog.related import rows_to_mend
from pipeline.results.error_file import error_file
from pipeline.results.reader import Results


def file_to_mend(load: LoaderProcess, results: Results) -> tuple[str, Iterator[bytes]]:
    """The file's extension and content. It is the whole file unless the load's other rows are in the catalog."""
    rules = context_from(load.snapshot)
    rows = rows_to_mend(results, rules, StoredCatalog()) if is_stored(load) else None
    return error_file(results, rules.source, load.source, load.pk, rows)


def is_stored(load: LoaderProcess) -> bool:
    return load.status == Status.COMPLETED and not load.undos.filter(status=Status.COMPLETED).exists()
