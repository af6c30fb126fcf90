"""The steps Convert Booleans, Apply Federated Mappings and Remove Unwanted Properties."""

import re
from dataclasses import replace

from pipeline.context.context import Context
from pipeline.context.placement import mapping_source, steering_columns
from pipeline.core.codes import CONSTANT_LIKE_HEADER
from pipeline.core.issues import Report
from pipeline.core.memory import Topic
from pipeline.core.names import nearest, quote
from pipeline.core.table import Column, Kind, Table
from pipeline.core.trail import Owner, Place, Reason
from pipeline.definitions.schema import TYPE_PATH

_WORD = re.compile(r"[^\W\d_]{3,}")


def convert_booleans(table: Table, context: Context, report: Report) -> Table:
    """Turns the words true and false into yes-or-no values.

    Only the kind changes, so a text property still stores `TRUE` as it was typed.
    """
    changed = {}
    for name, is_boolean in table.matching("^(?i-u:true|false)$").items():
        column = table[name]
        changed[name] = column.put(is_boolean & column.is_kind(Kind.RAW), column.text, Kind.BOOLEAN)
    if report.trail:
        report.trail.say_of_all(changed, "The words true and false are read as yes and no.")
    return table.with_columns(changed)


def apply_mappings(table: Table, context: Context, report: Report) -> Table:
    """Fills the loader's mapped columns, each from a column of the file or a fixed value."""
    mapped = {}
    for target, source in context.config.federated_mappings.items():
        found = mapping_source(table, context, target)
        is_doubtful = found is None and target != TYPE_PATH and source != context.memory.recall(Topic.CONSTANT, target)
        if is_doubtful and (header := _resembled(source, target, table, context)):
            report.add(
                CONSTANT_LIKE_HEADER,
                f"Every row's {target} is set to the text {quote(source)}, because no column has that name. "
                f"Did you mean the column {quote(header)}?",
                column=header,
                name=target,
                value=source,
            )
        column = Column.constant(source, table.height) if found is None else table[found]
        mapped[target] = replace(column, aliases=table[target].aliases if target in table else ())
        if report.trail:
            place = Place(Owner.LOADER, ("federated_mappings", target))
            origin = "the fixed value" if found is None else "the column"
            report.trail.say(target, f"The loader fills {target} from {origin} {quote(source)}.", place)
            report.trail.dropped[target] = Reason(f"The loader fills {target} from {quote(source)} instead.", place)
    return table.with_columns(mapped)


def _resembled(text: str, target: str, table: Table, context: Context) -> str | None:
    """The column that a mapping's fixed text may be a slip for, or a part of: `Product` of `Product Name`."""
    if header := nearest(text, table.names()):
        return header
    # A brand may stand in the header of its article numbers, which another mapping takes.
    taken = {mapping_source(table, context, other) for other in context.config.federated_mappings}
    words = set(_WORD.findall(text.casefold()))
    open_headers = [name for name in table.columns if name not in taken]
    return next((name for name in open_headers if words and words < set(_WORD.findall(name.casefold()))), None)


def remove_unwanted(table: Table, context: Context, report: Report) -> Table:
    """Takes out the columns that the loader is set to remove."""
    # Removing `Price` must not take the `price` that was just mapped from it.
    originals = table.without(context.config.federated_mappings)
    # A column that only decides a row's assortments is never stored, and is still needed.
    needed = {name for name in steering_columns(table, context) if not context.vocabulary.labels().slugs_for(name)}
    removed = []
    for index, listed in enumerate(context.config.properties_to_remove):
        name = listed if listed in table else originals.find(listed)
        if name is None or name in needed or name in removed:
            continue
        removed.append(name)
        if report.trail:
            place = Place(Owner.LOADER, ("properties_to_remove", index))
            report.trail.dropped[name] = Reason(f"{quote(listed)} is among the loader's columns to remove.", place)
    return table.without(removed)
