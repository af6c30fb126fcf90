"""The step Validate."""

from pipeline.context.context import Context
from pipeline.context.mapping import new_names
from pipeline.context.placement import column_for, is_set_later, mapping_for, mapping_source, row_types, written_types
from pipeline.core.codes import BAD_ID, COLUMN_GONE, LIST_FOR_ONE_VALUE, MISSING_SOURCE, NO_SOURCE, UNKNOWN_TYPE
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.names import did_you_mean, fold, quote
from pipeline.core.selectors import HOW_TO_SELECT, is_faulty_selector, outer_name, parse_selector
from pipeline.core.table import Column, Table, map_distinct
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import (
    ASSORTMENT_ID,
    FAMILY_ID,
    FEDERATED_ID,
    ID_COLUMNS,
    OPTION_ID,
    TYPE_PATH,
    is_within,
)
from pipeline.steps.lists import has_several, selector_advice

# An index entry has a size limit on PostgreSQL.
LONGEST_ID = 255
_TOO_LONG = f"The id is longer than the limit of {LONGEST_ID} characters."


def validate(table: Table, context: Context, report: Report) -> Table:
    """Checks that the rows have an id and a type, and that the loader's columns are in the file."""
    context.this_load.names = table.names()
    known = _placement_so_far(table, context)
    faults = Report()
    _check_selectors(table, context, faults)
    _check_mappings(table, context, faults)
    _check_sources(table, known, context, faults)
    _check_project(context, faults)
    report.extend(faults.frame())
    if not context.is_part:
        _warn_of_lost_columns(table, context, report)
    if not faults:
        if not any(is_set_later(slug, context) for slug in ID_COLUMNS):
            _check_ids(known, context, report)
        if not is_set_later(TYPE_PATH, context):
            _check_types(known, context, report)
    return table


def check_final_placement(table: Table, context: Context, report: Report) -> None:
    """Check ids and types again after the six steps, which may have set them or removed their columns."""
    if FEDERATED_ID not in table and not (FAMILY_ID in table and FAMILY_ID in context.vocabulary.built_in):
        raise StopLoad(NO_SOURCE, f"No column gives {FEDERATED_ID}. Take it off the columns to remove.")
    if TYPE_PATH not in table and not context.fallback_type:
        raise StopLoad(NO_SOURCE, f"No column gives {TYPE_PATH}. Take it off the columns to remove.")
    _check_ids(table, context, report)
    _check_types(table, context, report)


def _check_ids(table: Table, context: Context, report: Report) -> None:
    """Report each row that has neither a family id, nor an id of its own and no option id."""
    present = [name for name in ID_COLUMNS if name in table and name in context.vocabulary.built_in]
    filled = {name: table[name].text.is_not_null() for name in present}
    main = FAMILY_ID if FAMILY_ID in filled else FEDERATED_ID
    usable = filled[main]
    if main == FAMILY_ID and FEDERATED_ID in filled:
        stands_alone = filled[FEDERATED_ID] & ~filled[OPTION_ID] if OPTION_ID in filled else filled[FEDERATED_ID]
        usable = usable | stands_alone
    report.add_cells(BAD_ID, table, main, ~usable, f"The id ({main}) is empty. Fill it in, or remove the row.")
    room = LONGEST_ID - len(context.config.id_prefix)
    for name in present:
        several = has_several(table[name])
        if several.any():
            problem = f" is a list, but an id is one value. Keep one of them. {selector_advice(table, name, context)}"
            report.add_cells(LIST_FOR_ONE_VALUE, table, name, several, quoted(table[name].shown()) + problem.rstrip())
        too_long = (table[name].text.str.len_chars() > room).fill_null(False)
        report.add_cells(BAD_ID, table, name, too_long & ~several, _TOO_LONG)


def _check_types(table: Table, context: Context, report: Report) -> None:
    unusable = row_types(table, context).is_null()
    if unusable.any():
        written = written_types(table, context).filter(unusable)
        messages = map_distinct(written, lambda text: _type_fault(text, context))
        messages = messages.fill_null("The type (typePath) is empty. Fill it in, or give it a default.")
        header = table[TYPE_PATH].header if TYPE_PATH in table else None
        rows = table.rows.filter(unusable)
        report.add_rows(UNKNOWN_TYPE, rows, messages, column=header or TYPE_PATH, name=TYPE_PATH, value=written)


def _type_fault(text: str, context: Context) -> str:
    root = context.config.root
    if text not in context.schema.types:
        hint = did_you_mean(text, context.vocabulary.types) or f" {UNKNOWN_TYPE.advice}"
        return f"The type (typePath) {quote(text)} does not exist.{hint}"
    if not is_within(text, root):
        return f"The type (typePath) {quote(text)} is not under {root}, which this loader loads (loadType)."
    return f"The type (typePath) {quote(text)} is archived, or lies under one that is. Restore it, or use another."


def _placement_so_far(table: Table, context: Context) -> Table:
    """The built-in columns as they will be once the mappings are applied."""
    columns = {}
    removed = {fold(name) for name in context.config.properties_to_remove}
    for slug in context.vocabulary.built_in:
        if (target := mapping_for(slug, context)) is not None:
            source = mapping_source(table, context, target)
            constant = Column.constant(context.config.federated_mappings[target], table.height)
            columns[slug] = constant if source is None else table[source]
        elif (name := column_for(slug, table)) is not None and fold(name) not in removed:
            columns[slug] = table[name]
    return Table(table.rows, columns)


def _names_not_seen_before(table: Table, context: Context) -> list[str]:
    return [name for name in table.names() if name not in context.last_load.names]


def _warn_of_lost_columns(table: Table, context: Context, report: Report) -> None:
    """Warn of each column that the last load stored, unless another header now gives its property."""
    slugs_for = context.vocabulary.labels().slugs_for
    given = {slug for name in table.columns for slug in slugs_for(name)}
    sources = set(map(fold, context.config.federated_mappings.values()))
    mapped = new_names(context.last_load.loaded, context) if context.adapter else {}
    for header in context.last_load.loaded:
        is_here = table.find(header) or mapped.get(header) in table.columns
        if (
            not (is_here or context.ignores(header))
            and fold(header) not in sources
            and given.isdisjoint(slugs_for(header))
        ):
            message = f"The column {quote(header)} was loaded last time and is not in this file. {COLUMN_GONE.advice}"
            report.add(
                COLUMN_GONE, message + did_you_mean(header, _names_not_seen_before(table, context)), column=header
            )


def _check_selectors(table: Table, context: Context, report: Report) -> None:
    """Report each mistyped selector. A loader's would pass for a constant, and an adapter's for a missing header."""
    own = names_in(context.config, Use.MAPPED_FROM)
    for name in filter(is_faulty_selector, [*own, *names_in(context.adapter, Use.MAPPED_FROM), *context.feed_mappings]):
        fields = {fold(outer_name(column.header or "")) for column in table.columns.values()}
        is_of_this_file = name in own or fold(outer_name(name.partition("[")[0])) in fields
        if is_of_this_file and not table.find(name):
            message = f"{quote(name)} is neither a column nor a selector. {HOW_TO_SELECT}"
            report.add(MISSING_SOURCE, message, column=name)


def _check_mappings(table: Table, context: Context, report: Report) -> None:
    """Report the mappings whose source must be a column or a type, and is neither."""
    former = {fold(name) for name in context.last_load.names}
    for target, source in context.config.federated_mappings.items():
        if mapping_source(table, context, target) is not None:
            continue
        is_type = fold(target) == fold(TYPE_PATH)
        hint = did_you_mean(source, _names_not_seen_before(table, context), cutoff=60)
        if context.ignores(source):
            message = f"{target} is mapped from the column {quote(source)}, {context.why_absent(source, '')}"
            report.add(MISSING_SOURCE, message, column=source, name=target)
        elif fold(target) in map(fold, ID_COLUMNS):
            message = f"The id ({target}) is mapped from the column {quote(source)}, which this file does not have."
            report.add(MISSING_SOURCE, message + (hint or _columns_hint(table)), column=source, name=target)
        elif fold(source) in former and not (is_type and source in context.schema.types):
            message = f"{target} is mapped from the column {quote(source)}, which the last file had and this one lacks."
            report.add(MISSING_SOURCE, f"{message} {MISSING_SOURCE.advice}{hint}", column=source, name=target)
        elif parse_selector(source):
            message = f"{target} is mapped from the selector {quote(source)}, but only JSON and XML have lists."
            report.add(MISSING_SOURCE, f"{message} Map it from one of this file's columns.", column=source, name=target)
        elif is_type and not context.vocabulary.type_named(source) and not is_set_later(TYPE_PATH, context):
            report.add(UNKNOWN_TYPE, _type_fault(source, context), name=TYPE_PATH)


def _check_project(context: Context, report: Report) -> None:
    project = context.config.workspace_identifier
    if context.config.loads_projects and project and all(one.identifier != project for one in context.schema.projects):
        report.add(MISSING_SOURCE, f"The project {quote(project)} (workspaceIdentifier) does not exist.")


def _columns_hint(table: Table) -> str:
    names = [quote(name) for name in table.columns]
    return f" Its columns are {', '.join(names[:8])}{', …' if len(names) > 8 else '.'}"


def _check_sources(table: Table, known: Table, context: Context, report: Report) -> None:
    """Report each built-in column that the load needs and nothing gives."""

    def is_given(slug: str) -> bool:
        return slug in context.vocabulary.built_in and (slug in known or is_set_later(slug, context))

    missing: list[str] = []
    if not is_given(FAMILY_ID) and (is_given(OPTION_ID) or not is_given(FEDERATED_ID)):
        missing.append(FAMILY_ID if is_given(OPTION_ID) else FEDERATED_ID)
    if not is_given(TYPE_PATH) and not context.fallback_type:
        missing.append(TYPE_PATH)
    if context.config.loads_assortments and not context.config.assortment_split and not is_given(ASSORTMENT_ID):
        missing.append(ASSORTMENT_ID)
    for slug in missing:
        message = f"No header, mapping or conditional column gives {slug}. Add a mapping for it."
        report.add(NO_SOURCE, message + _columns_hint(table), name=slug)
