"""Saving option sets, from a definition or from pasted text."""

from collections.abc import Iterator
from typing import NamedTuple

from loader_admin import models
from loader_admin.services.rules.schema.editing import editing, update
from loader_admin.services.rules.schema.labels import named_as, names_of, refuse_shared_names
from loader_admin.services.rules.schema.proposals import option_key
from loader_admin.services.rules.schema.reading import option_set_definition
from pipeline.core.names import fold, quote
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import OptionDefinition, OptionSetDefinition

# A pasted line has these, separated by tabs, or else only a label.
_COLUMNS = ["key", "label", "code"]


@editing()
def save_option_set(definition: OptionSetDefinition) -> models.OptionSet:
    """Create or update the set and the options that it lists. Its other options stay."""
    option_set, _ = models.OptionSet.objects.get_or_create(slug=definition.slug, defaults={"name": definition.slug})
    update(option_set, name=definition.name or option_set.name)
    stored = {row.key: row for row in option_set.options.all()}
    before = names_of(stored.values())
    new = []
    for option in definition.options:
        row = stored.get(option.key) or models.Option(option_set=option_set, key=option.key, label=option.key)
        values = {"code": option.code or "", **named_as(row, option)}
        if row.pk:
            update(row, **values)
        else:
            new.append(models.Option(option_set=option_set, key=option.key, **{"label": option.key, **values}))
    stored |= {row.key: row for row in models.Option.objects.bulk_create(new)}
    places = {stored[option.key].pk: ("options", index) for index, option in enumerate(definition.options)}
    refuse_shared_names(list(stored.values()), before, places)
    return option_set


class Pasted(NamedTuple):
    """The options that a paste added, and the known ones that its other lines repeated."""

    added: list[OptionDefinition]
    repeats: list[OptionDefinition]


@editing()
def paste_options(option_set: models.OptionSet, text: str) -> Pasted:
    """Add every line that is no repeat, or raise `Invalid` and add none. Existing options never change."""
    by_key = {option.key: option for option in option_set_definition(option_set).options}
    by_label = {fold(alias): option for option in by_key.values() for alias in option.aliases}
    by_label |= {fold(option.title): option for option in by_key.values()}
    pasted = Pasted(added=[], repeats=[])
    problems = []
    for number, cells in _lines(text):
        try:
            option = _option(cells)
            namesake = None if cells.get("key") else by_label.get(fold(option.title))
            if known := namesake or by_key.get(option.key):
                _check_repeat(option, known)
                pasted.repeats.append(known)
            else:
                by_key[option.key] = by_label[fold(option.title)] = option
                pasted.added.append(option)
        except Invalid as error:
            problems.append(Problem(("options",), f"Line {number}: {error.problems[-1]}"))
    if problems:
        raise Invalid(*problems)
    save_option_set(OptionSetDefinition(slug=option_set.slug, options=pasted.added))
    return pasted


def _lines(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The cells of each line that is neither empty nor the row of headers."""
    for number, line in enumerate(text.splitlines(), 1):
        values = [value.strip() for value in line.split("\t", len(_COLUMNS) - 1)]
        cells = dict(zip(_COLUMNS if len(values) > 1 else ["label"], values, strict=False))
        is_header = len(cells) > 1 and all(fold(value) == column for column, value in cells.items())
        if any(values) and not is_header:
            yield number, cells


def _option(cells: dict[str, str]) -> OptionDefinition:
    if "\t" in cells.get("code", ""):
        raise Invalid.at("It has more than three columns. Copy only the key, the label and the code.")
    filled = {name: text for name, text in cells.items() if text}
    return OptionDefinition.parse({"key": option_key(cells["label"])} | filled)


def _check_repeat(option: OptionDefinition, known: OptionDefinition) -> None:
    """Refuse a repeat that says something else than the known option, since skipping it would lose that."""
    if option.label and fold(option.label) not in map(fold, (known.title, *known.aliases)):
        raise Invalid.at(f"The key {quote(known.key)} belongs to {quote(known.title)}. Give this line another key.")
    if option.code and option.code != known.code:
        raise Invalid.at(f"{quote(known.title)} is already listed without this code. Edit that option instead.")
