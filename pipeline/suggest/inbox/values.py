"""The values that a load would refuse, counted over a feed's chunks."""

from collections.abc import Iterator, Sequence
from operator import methodcaller

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import placing_columns
from pipeline.core.issues import Report
from pipeline.core.names import caseless
from pipeline.core.sheets import Sheets
from pipeline.core.table import MEMBER_SEPARATOR, Column, Table
from pipeline.definitions.entity_types import (
    NUMERIC_TYPES,
    SELECT_TYPES,
    OptionDefinition,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.option_trees import steps_of
from pipeline.engine.steps import StepOutcome
from pipeline.suggest.headers import is_slip, plain
from pipeline.suggest.inbox.items import SETTINGS, Item, OpenSetting, Origin, RefusedValue

MOST_LISTED = 500  # for each column
_MOST_COUNTED = 20_000
_SAMPLES = 3
_CAN_REFUSE = {
    *NUMERIC_TYPES,
    *SELECT_TYPES,
    PropertyType.STRING,
    PropertyType.DATE,
    PropertyType.BOOLEAN,
    PropertyType.URL,
}


def checked_columns(table: Table, context: Context) -> dict[str, PropertyDefinition]:
    """The columns that are a property which can refuse a value, or that the loader copies to one."""
    labels = context.attributes
    copies = {
        slug: table.find(source)
        for target, source in context.config.federated_mappings.items()
        for slug in labels.slugs_for(target)
    }
    sources = {name: name for name in table.columns} | copies
    placing = placing_columns(table, context)
    found = {name: labels.live(slug) for slug, name in sources.items() if name and name not in placing}
    return {name: prop for name, prop in found.items() if prop and prop.type in _CAN_REFUSE}


class RefusalTally:
    """Counts the refused values of each column. Of very many distinct ones it keeps the most frequent."""

    def __init__(self, context: Context, sheets: Sheets) -> None:
        self._sheets = sheets
        self._context = context
        self._counts: dict[str, tuple[PropertyDefinition, pl.DataFrame]] = {}
        self._settings: list[OpenSetting] = []

    def add(self, outcomes: Sequence[StepOutcome]) -> None:
        """Counts one chunk. `outcomes` end with those of Value Mapping, Transform Rules and Default Values."""
        mapping, rules, defaults = outcomes[-3:]
        table = defaults.after
        doubtful = []
        for name, prop in checked_columns(table, self._context).items():
            refused = self._refused(table, name, prop)
            if refused.is_empty():
                continue
            doubtful.append(refused.drop_nulls("setting"))
            refused = refused.filter(pl.col("setting").is_null())
            origin = self._origin(name, prop, refused["index"], mapping.before, rules.before, rules.after)
            self._count(name, prop, refused.select("value", "fault", "row", origin=origin, rows=1))
        if doubtful:
            for (key,), cells in pl.concat(doubtful).group_by("setting"):
                samples = cells["value"].unique(maintain_order=True).head(_SAMPLES).to_list()
                rows = cells["row"].n_unique()
                self._settings.append(OpenSetting(text=key, rows=rows, samples=samples, choices=SETTINGS[key]))

    @property
    def is_cut_short(self) -> bool:
        return any(counts.height > MOST_LISTED for _, counts in self._counts.values())

    def items(self) -> Iterator[Item]:
        yield from self._settings
        for name, (prop, counts) in self._counts.items():
            options = [option for option in self._context.schema.options(prop) if not option.archived]
            choices = {option.key: option.title for option in options}
            if prop.type == PropertyType.BOOLEAN:
                choices = {"true": "Yes", "false": "No"}
            matcher = OptionMatcher(options)
            for found in counts.head(MOST_LISTED).iter_rows(named=True):
                yield RefusedValue(
                    text=found["value"],
                    rows=found["rows"],
                    choices=choices,
                    suggestion=matcher.key_for(found["value"]),
                    name=name,
                    prop=prop,
                    origin=Origin(found["origin"]),
                    fault=found["fault"],
                    first_row=self._sheets.label(found["row"]),
                )

    def _refused(self, table: Table, name: str, prop: PropertyDefinition) -> pl.DataFrame:
        """A row for each refused cell or member, with the open `setting` that would settle it, if any."""
        parsed = self._context.values.read(name, table[name], prop, Report())
        is_open_setting = pl.col("setting").is_in(list(SETTINGS)) & pl.col("setting_value").is_null()
        cells = parsed.cell_remedies().select(
            value=table[name].text, fault=parsed.faults, setting=pl.when(is_open_setting).then("setting")
        )
        # A list in a cell that holds one value is no text that a rule could name.
        is_nameable = ~pl.col("value").str.contains(MEMBER_SEPARATOR, literal=True)
        unreadable = cells.with_row_index().drop_nulls("fault").filter(is_nameable)
        refused = pl.concat([unreadable, parsed.unknown], how="diagonal")
        return refused.with_columns(row=table.rows.gather(refused["index"]))

    def _origin(self, name: str, prop: PropertyDefinition, indexes: pl.Series, *stages: Table) -> pl.Expr:
        """What put each value into its cell, from the tables before Value Mapping, after it, and after the rules."""
        raw, mapped, ruled = (
            stage[name].pick(methodcaller("gather", indexes)) if name in stage else Column.absent(len(indexes))
            for stage in stages
        )
        members = self._context.values.split(raw, prop).text.str.split(MEMBER_SEPARATOR)
        return (
            pl.when(ruled.text.is_null())
            .then(Origin.DEFAULT.value)
            .when(ruled.text.ne_missing(mapped.text))
            .then(Origin.RULE.value)
            .when(pl.lit(members).list.contains(pl.col("value")))
            .then(Origin.FILE.value)
            .otherwise(Origin.MAPPING.value)
        )

    def _count(self, name: str, prop: PropertyDefinition, cells: pl.DataFrame) -> None:
        earlier = [self._counts[name][1]] if name in self._counts else []
        counts = (
            pl.concat([*earlier, cells], how="vertical_relaxed")
            .group_by("value")
            .agg(pl.first("fault"), pl.min("row"), pl.col("origin").bitwise_or(), pl.sum("rows"))
        )
        most_frequent_first = counts.sort("rows", "row", "value", descending=[True, False, False])
        self._counts[name] = (prop, most_frequent_first.head(_MOST_COUNTED))


class OptionMatcher:
    """Suggests one of a property's options for a value."""

    def __init__(self, options: Sequence[OptionDefinition]) -> None:
        self._options = [(option, caseless(option.title), plain(option.title)) for option in options]
        self._leaves = [(option, plain(option.label or "")) for option in options if option.parent]

    def key_for(self, value: str) -> str | None:
        """The key of the only option with that code, else the only one a slip away, else the only to begin so."""
        words = caseless(value)
        letters = plain(value)
        keys = (
            [option.key for option, _, _ in self._options if option.code and caseless(option.code) == words]
            or [option.key for option, _, bare in self._options if is_slip(letters, bare)]
            or [option.key for option, title, _ in self._options if title.startswith(f"{words} ") and not option.parent]
            or self._by_last_step(value)
        )
        return keys[0] if len(keys) == 1 else None

    def _by_last_step(self, value: str) -> list[str]:
        """A supplier's tree often has the same leaves. Of several, those with most of its other steps."""
        *above, leaf = map(plain, steps_of(value.replace("/", ">")))
        alike = [option for option, own in self._leaves if own == leaf or is_slip(leaf, own)]
        shared = {option.key: len({*above} & set(map(plain, steps_of(option.title)))) for option in alike}
        return [key for key in shared if shared[key] == max(shared.values())]
