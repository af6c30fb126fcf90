"""The columns that say nothing about a product, and are proposed to be ignored."""

from collections.abc import Iterator

from pipeline.suggest.meanings import thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.identity import counts_rows
from pipeline.suggest.proposals.pairs import NO_OPTION
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.types import is_code


def unwanted_columns(file: FileProfile) -> set[str]:
    replaced = {header for column in file.derived.values() for header in column.replaces}
    idle = {header for header, column in file.columns.items() if counts_rows(column, file) or _is_the_currency(column)}
    return replaced | idle | _about_other_columns(file)


def variants_names(file: FileProfile) -> list[str]:
    """The names in a nested file's list of variants, such as `S / Red`, where the product around it has its own."""
    if not file.nested or not file.nested.family or not file.nested.id:
        return []
    names = [column.header for column in file.meaning("name")]
    inner = [header for header in names if header.startswith(f"{file.nested.id.partition('.')[0]}.")]
    return inner if len(inner) < len(names) else []


def _repeated_in_variants(file: FileProfile) -> Iterator[str]:
    """A variant's copy of its family's id, and its own `created_at` beside the family's."""
    family = file.nested and file.nested.family
    if not family or family not in file.columns:
        return
    (families,) = file.cells([family])
    for header, column in file.columns.items():
        if header == family or header in file.derived or "." not in header:
            continue
        is_stamp = words.DATE.within(column.name) and header.rpartition(".")[2] in file.columns
        if is_stamp or (is_code(column) and file.cells([header])[0].equals(families)):
            yield header


def _about_other_columns(file: FileProfile) -> set[str]:
    """The nested columns that describe a value and not the product: `images.width`, `title.type`."""
    if not file.nested:
        return set()
    pictures = {column.header for column in file.meaning("picture")}
    of_pictures = {header.rpartition(".")[0] for header in pictures}
    found = {*variants_names(file), *_repeated_in_variants(file)}
    for header, column in file.columns.items():
        holder = header.rpartition(".")[0]
        is_of_picture = holder in of_pictures and words.PICTURE.ends(holder) and header not in pictures
        is_no_option = column.sample.column.text.to_list() == [NO_OPTION]
        if is_of_picture or is_no_option or (holder in file.columns and column.distinct == 1):
            found.add(header)
    return found


def _is_the_currency(column: ColumnProfile) -> bool:
    """The prices take it, and may be converted to another."""
    return thing_of(column.name) == "currency" and column.distinct == 1
