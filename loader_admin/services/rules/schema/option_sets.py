"""Saving option sets, from a definition or from pasted text."""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from loader_admin import models
from loader_admin.services.events.queueing import catalog_has_changed
from loader_admin.services.rules.schema.editing import editing, update
from loader_admin.services.rules.schema.labels import named_as, names_of, refuse_shared_names
from loader_admin.services.rules.schema.reading import option_set_definition
from pipeline.core.names import fold, option_key, quote
from pipeline.core.table import Column
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import OptionDefinition, OptionSetDefinition
from pipeline.definitions.option_trees import check_parent, placed
from pipeline.values.choices import OptionAdder
from pipeline.values.texts import split_cells

# A pasted line's columns, by their number.
_COLUMNS = {1: ["label"], 2: ["label", "code"], 3: ["key", "label", "code"]}
_KEY_AND_LABEL = ["key", "label"]
# Not the comma of `0,75 l`.
_BETWEEN_LABELS = re.compile(r"(?<!\d),|,(?!\d)")


@editing()
def save_option_set(definition: OptionSetDefinition) -> models.OptionSet:
    """Create or update the set and the options that it lists. Its other options stay."""
    option_set, _ = models.OptionSet.objects.get_or_create(slug=definition.slug, defaults={"name": definition.slug})
    update(option_set, name=definition.name or option_set.name)
    stored = {row.key: row for row in option_set.options.all()}
    before = names_of(stored.values())
    _check_parents(option_set, definition)
    labels = [(row.label, row.parent) for row in stored.values()]
    new = []
    for option in definition.options:
        row = stored.get(option.key) or models.Option(option_set=option_set, key=option.key, label=option.key)
        values = option_fields(option) | named_as(row, option)
        if row.pk:
            update(row, **values)
        else:
            new.append(models.Option(option_set=option_set, key=option.key, **{"label": option.key, **values}))
    if labels != [(row.label, row.parent) for row in stored.values()]:
        catalog_has_changed()  # exports hold labels
    stored |= {row.key: row for row in models.Option.objects.bulk_create(new)}
    places = {stored[option.key].pk: ("options", index) for index, option in enumerate(definition.options)}
    refuse_shared_names(list(stored.values()), before, places)
    return option_set


def option_fields(option: OptionDefinition) -> dict[str, Any]:
    """An option's row, apart from its names."""
    return {"code": option.code or "", "parent": option.parent or ""}


def _check_parents(option_set: models.OptionSet, definition: OptionSetDefinition) -> None:
    by_key = {option.key: option for option in (*option_set_definition(option_set).options, *definition.options)}
    for index, option in enumerate(definition.options):
        try:
            check_parent(option, by_key)
        except Invalid as error:
            raise error.under("options", index) from None


class Pasted(NamedTuple):
    """The options that a paste added, and the known ones that its other lines repeated."""

    added: list[OptionDefinition]
    repeats: list[OptionDefinition]


@editing()
def paste_options(option_set: models.OptionSet, text: str) -> Pasted:
    """Add every line that is no repeat, or raise `Invalid` and add none. Existing options never change."""
    by_key = {option.key: option for option in placed(option_set_definition(option_set).options)}
    by_label = {fold(alias): option for option in by_key.values() for alias in option.aliases}
    by_label |= {fold(option.title): option for option in by_key.values()}
    adder = OptionAdder(list(by_key.values()))
    pasted = Pasted(added=adder.added, repeats=[])
    problems = []
    for number, cells in _lines(text, by_label):
        try:
            option = _option(cells)
            namesake = None if cells.get("key") else by_label.get(fold(option.title))
            if known := namesake or by_key.get(option.key):
                _check_repeat(option, known)
                pasted.repeats.append(known)
            else:
                count = len(adder.added)
                adder.add(option.title, key=option.key, code=option.code)
                # The steps above it may have lines of their own further down.
                by_key |= {step.key: step.model_copy(update={"label": None}) for step in adder.added[count:-1]}
                by_key[option.key] = by_label[fold(option.title)] = option
        except Invalid as error:
            problems.append(Problem(("options",), f"Line {number}: {error.problems[-1]}"))
    if problems:
        raise Invalid(*problems)
    save_option_set(OptionSetDefinition(slug=option_set.slug, options=pasted.added))
    return pasted


def _lines(text: str, known: Container[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each line that is neither empty nor the row of headers. A text of one line is a list of labels."""
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    rows = [(number, [value.strip() for value in line.split("\t", 2)]) for number, line in lines.items()]
    if len(rows) == 1 and len(rows[0][1]) == 1 and fold(text) not in known:
        number, (line,) = rows[0]
        rows = [(number, [label]) for label in _labels_in(line)]
    columns = _COLUMNS | {2: _two_columns([values for _, values in rows if len(values) == 2])}
    for number, values in rows:
        cells = dict(zip(columns[len(values)], values, strict=True))
        is_header = len(cells) > 1 and all(fold(value) == column for column, value in cells.items())
        if not is_header:
            yield number, cells


def _labels_in(line: str) -> list[str]:
    """The labels between a line's commas. A path, and a line in quotes, is one."""
    if quoted := re.fullmatch(r'"([^"]+)"', line):
        return [quoted[1]]
    if ">" in line:
        return split_cells(Column.constant(line, 1)).values()[0] or []
    return [label.strip() for label in _BETWEEN_LABELS.split(line) if label.strip()]


def _two_columns(rows: list[list[str]]) -> list[str]:
    """A label and a code, unless a header says otherwise, or each line starts with what only a key looks like."""
    if rows and (header := list(map(fold, rows[0]))) in (_KEY_AND_LABEL, _COLUMNS[2]):
        return header
    starts_with_key = all(not first or first == option_key(first) for first, _ in rows)
    has_labels = all(re.search(r"[^\W\d_]{2}", second) and not second.isupper() for _, second in rows)
    return _KEY_AND_LABEL if starts_with_key and has_labels else _COLUMNS[2]


def _option(cells: dict[str, str]) -> OptionDefinition:
    if "\t" in cells.get("code", ""):
        raise Invalid.at("It has more than three columns. Copy only the key, the label and the code.")
    filled = {name: text for name, text in cells.items() if text}
    return OptionDefinition.parse({"key": option_key(cells["label"])} | filled)


def _check_repeat(option: OptionDefinition, known: OptionDefinition) -> None:
    """Refuse a repeat that says something else than the known option, since skipping it would lose that."""
    if option.label and known.label and fold(option.label) not in map(fold, (known.title, *known.aliases)):
        raise Invalid.at(f"The key {quote(known.key)} belongs to {quote(known.title)}. Give this line another key.")
    if option.code and option.code != known.code:
        raise Invalid.at(f"{quote(known.title)} is already listed without this code. Edit that option instead.")
