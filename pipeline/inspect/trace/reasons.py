"""Why a step changed a cell, renamed its column or dropped it. The two steps of ordered rules are in `replay`."""

from collections.abc import Callable, Iterable

from pipeline.context.context import Context
from pipeline.context.mapping import rule_target
from pipeline.core.names import fold, quote
from pipeline.core.table import MEMBER_SEPARATOR, Kind, Mark, Scalar, Table, literal_cell
from pipeline.definitions.adapter import KEEP_STORED
from pipeline.definitions.entity_types import LIST_TYPES
from pipeline.definitions.schema import ASSORTMENT_ID, CHANNELS, DROPPED, HEX, ID_COLUMNS, TYPE_PATH
from pipeline.engine.stages import CONSTRUCT
from pipeline.inspect.trace.hops import Change, Owner, Place, Reason
from pipeline.inspect.trace.reading import placeholder, read_as, split
from pipeline.steps.normalize import typed
from pipeline.steps.normalize.value_mapping import map_for

COLUMN_MAPPING, MAPPINGS, REMOVAL = "Column Mapping", "Apply Federated Mappings", "Remove Unwanted Properties"
BY_TYPES = ("Transform by Types (no warnings)", "Transform by Types (with warnings)")


def worded(value: Scalar) -> str:
    text = literal_cell(value)[0]
    return "empty" if text is None else quote(text)


def _key(names: Iterable[str], name: str) -> str | None:
    """As rules match a header: exactly, else ignoring case and spacing."""
    names = list(names)
    return name if name in names else next((key for key in reversed(names) if fold(key) == fold(name)), None)


def _column_mapping(change: Change) -> list[Reason]:
    context, header = change.context, change.source or ""
    said = f"maps the column {quote(header)} to {change.name}."
    if key := _key(context.feed_mappings, header):
        return [Reason(f"This file's own mapping {said}", Place(Owner.FEED, (key,)))]
    if key := _key(context.rules.column_mappings, header):
        return [Reason(f"The adapter {said}", Place(Owner.ADAPTER, ("column_mappings", key)))]
    return [_by_its_name(change)]


def _by_its_name(change: Change) -> Reason:
    return Reason(f"The column {quote(change.source or '')} is named like {change.name}, so it needs no mapping.")


def _by_attribute(change: Change) -> list[Reason]:
    return read_as(change, change.context.attributes.live(change.name))


def _value_mapping(change: Change) -> list[Reason]:
    context, old, text = change.context, change.old, change.old_text
    mappings = context.rules.value_mappings
    named = [key for key in mappings if mappings[key] and rule_target(key, change.table, context) == change.name]
    if not named or old is None or text is None:
        return placeholder(change)
    stated, prop = mappings[named[-1]], context.attributes.live(change.name)
    # The step's own matching, with each key as its own answer.
    found = map_for({key: key for key in stated}, old, prop, context)
    is_list = prop is not None and prop.type in LIST_TYPES
    keys = [found.key_for(text, wildcards=not is_list)]
    if prop and is_list and keys == [None]:
        keys = list(map(found.key_for, (context.values.split(old, prop).text[0] or "").split(MEMBER_SEPARATOR)))
    reasons = [
        Reason(
            f"The value mapping says that {quote(key)} leaves the stored value alone."
            if stated[key] == KEEP_STORED
            else f"The value mapping turns {quote(key)} into {worded(stated[key])}.",
            Place(Owner.ADAPTER, ("value_mappings", named[-1], key)),
        )
        for key in dict.fromkeys(str(found.targets[key]) for key in keys if key)
    ]
    return reasons if reasons and change.new.text[0] else placeholder(change) or reasons


def _default(change: Change) -> list[Reason]:
    defaults = change.context.rules.defaults
    key = next(
        key
        for key, value in defaults.items()
        if value not in (None, "") and rule_target(key, change.table, change.context) == change.name
    )
    place = Place(Owner.ADAPTER, ("defaults", key))
    if change.new.has_mark(Mark.FALLBACK)[0]:
        text = f"The file says nothing about it, so the default {worded(defaults[key])} stands in."
        return [Reason(f"{text} It never replaces a stored value.", place)]
    return [Reason(f"The cell was empty, so it gets the default {worded(defaults[key])}.", place)]


def _mapping(change: Change) -> list[Reason]:
    source = change.context.config.federated_mappings[change.name]
    origin = f"the column {quote(source)}" if change.source else f"the fixed value {quote(source)}"
    return [
        Reason(
            f"The loader fills {change.name} from {origin}.", Place(Owner.CONFIG, ("federated_mappings", change.name))
        )
    ]


def _by_types(change: Change) -> list[Reason]:
    reasons = [_by_its_name(change)] if change.source not in (None, change.name) else []
    if change.alters and change.new.kind[0] == Kind.ABSENT:
        return [*reasons, Reason(f"This row's type has no property {change.name}.")]
    return reasons + (read_as(change, change.context.vocabulary.labels().live(change.name)) if change.alters else [])


def _construction(change: Change) -> list[Reason]:
    context, name = change.context, change.name
    if name in ID_COLUMNS and (prefix := context.config.id_prefix):
        return [Reason(f"The loader puts {quote(prefix)} before every id.", Place(Owner.CONFIG, ("id_prefix",)))]
    if name == TYPE_PATH and not change.old_text and context.adapter:
        return [Reason("The row names no type, so it has the adapter's.", Place(Owner.ADAPTER, ("type_path",)))]
    if name == ASSORTMENT_ID:
        place = Place(Owner.CONFIG, ("assortment_split", "field_to_split_on"))
        text = "Read as the assortments that the row goes into."
        return [Reason(text, place if context.config.assortment_split else None)]
    if name == DROPPED:
        place = Place(Owner.CONFIG, ("assortment_item_drop_field",))
        return [Reason("It says whether the item leaves its assortments.", place)]
    if context.config.root == "color" and name in (HEX, *CHANNELS):
        return [Reason("A color's hex value and its red, green and blue are worked out from each other.")]
    return read_as(change, context.vocabulary.labels().live(change.source or name))


def _always(text: str, *adapter_path: str) -> Callable[[Change], list[Reason]]:
    return lambda _: [Reason(text, Place(Owner.ADAPTER, adapter_path) if adapter_path else None)]


EXPLAINERS: dict[str, Callable[[Change], list[Reason]]] = {
    "Whitespace Cleanup": _always("Runs of spaces and tabs become one space."),
    "HTML Stripping": _always("HTML is turned into plain text, since the adapter does not keep it.", "keep_html"),
    COLUMN_MAPPING: _column_mapping,
    **dict.fromkeys([typed.UNITS, typed.MEASUREMENTS, typed.DATES, typed.BOOLEANS], _by_attribute),
    "Value Mapping": _value_mapping,
    "Default Values": _default,
    "Multiselect Parsing": lambda change: placeholder(change) or split(change),
    "Approved Value Validation": _by_attribute,
    "Case Normalization": _always("The adapter gives each word a capital first letter.", "text_case"),
    "Convert Booleans": _always("The words true and false are read as yes and no."),
    MAPPINGS: _mapping,
    **dict.fromkeys(BY_TYPES, _by_types),
    CONSTRUCT: _construction,
}


def why_gone(step: str, name: str, before: Table, context: Context) -> Reason:
    """For a column of which nothing is left after the step."""
    if step == COLUMN_MAPPING and (key := _key(context.rules.ignored_columns, name)):
        place = Place(Owner.ADAPTER, ("ignored_columns", context.rules.ignored_columns.index(key)))
        return Reason(f"The adapter ignores the column {quote(name)}.", place)
    if step == MAPPINGS:
        source = quote(context.config.federated_mappings[name])
        return Reason(
            f"The loader fills {name} from {source} instead.", Place(Owner.CONFIG, ("federated_mappings", name))
        )
    if step == REMOVAL:
        originals = before.without(context.config.federated_mappings)
        for index, listed in enumerate(context.config.properties_to_remove):
            if name in (listed, originals.find(listed)):
                place = Place(Owner.CONFIG, ("properties_to_remove", index))
                return Reason(f"{quote(listed)} is among the loader's columns to remove.", place)
    if step == CONSTRUCT:
        return Reason(f"No property takes the column {quote(name)}.", Place(Owner.CONFIG, ("federated_mappings",)))
    return Reason(f"Another column takes the place of {quote(name)}.")
