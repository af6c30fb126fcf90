"""A schema as a flat table of its properties, option sets and options, which is easy to change and to compare."""

from typing import Any, NamedTuple

from pipeline.core.names import caseless, listing, quote
from pipeline.definitions.schema import Schema, is_within

PROPERTY, OPTION_SET, OPTION = "property", "option set", "option"
_SETTINGS = {key: key for key in ("type", "unit", "target", "level", "precision", "currency", "parent")} | {
    "optionSet": "option set"
}


class Part(NamedTuple):
    """A property of the type `owner`, an option of the set `owner`, or a set, which has none."""

    kind: str
    owner: str
    name: str


Parts = dict[Part, dict[str, Any]]


def parts_of(schema: Schema) -> Parts:
    """Each part's definition, as a set-up file has it."""
    parts: Parts = {}
    for choices in schema.option_sets:
        parts[Part(OPTION_SET, "", choices.slug)] = {"slug": choices.slug, "name": choices.name}
        parts |= {Part(OPTION, choices.slug, option.key): option.dump() for option in choices.options}
    for kind in schema.entity_types:
        parts |= {Part(PROPERTY, kind.path, prop.slug): prop.dump() for prop in kind.properties}
    return parts


def with_parts(schema: Schema, parts: Parts) -> Schema:
    """The schema's types, projects and assortments with just these parts. Raises `Invalid`."""
    by_owner: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for part, definition in parts.items():
        by_owner.setdefault((part.kind, part.owner), []).append(definition)
    sets = [each | {"options": by_owner.get((OPTION, each["slug"]), [])} for each in by_owner.get((OPTION_SET, ""), [])]
    types = [kind.dump() | {"properties": by_owner.get((PROPERTY, kind.path), [])} for kind in schema.entity_types]
    return Schema.parse(schema.dump() | {"optionSets": sets, "entityTypes": types})


def with_aliases_of(source: Part, target: Part, parts: Parts) -> dict[str, Any]:
    """The target's definition with the source's names as its aliases, except those that a third part has."""

    def names(part: Part) -> list[str]:
        return [parts[part].get("label", part.name), part.name, *parts[part].get("aliases", [])]

    def is_neighbour(part: Part) -> bool:
        is_related = is_within(part.owner, target.owner) or is_within(target.owner, part.owner)
        return part.kind == target.kind and is_related and part.name != source.name

    taken = {caseless(name) for part in filter(is_neighbour, parts) for name in names(part)}
    new = {caseless(name): name for name in reversed(names(source)) if caseless(name) not in taken}
    return parts[target] | {"aliases": [*parts[target].get("aliases", []), *reversed(new.values())]}


def carried_over(old: Schema, new: Schema, onto: Schema) -> tuple[Schema, list[Part]]:
    """`onto`, changed as `old` became `new`, and the parts that it has changed in another way, which it keeps."""
    before, after, parts = parts_of(old), parts_of(new), parts_of(onto)
    clashes = []
    for part in (part for part in before | after if before.get(part) != after.get(part)):
        was, becomes, today = before.get(part), after.get(part), parts.get(part)
        if becomes is None:
            parts.pop(part, None)
        elif was is None and today is None:
            parts[part] = becomes
        elif was is None or today is None or _meaning(today) != _meaning(was):
            clashes += [] if was is None and _meaning(today or {}) == _meaning(becomes) else [part]
        else:
            parts[part] = _merged(was, becomes, today)
    return with_parts(onto, parts), clashes


def redefined_parts(old: Schema, new: Schema) -> set[Part]:
    """The parts that are added or removed, or whose values are stored in another way."""
    before, after = ({part: _meaning(each) for part, each in parts_of(schema).items()} for schema in (old, new))
    return {part for part in before | after if before.get(part) != after.get(part)}


def _meaning(definition: dict[str, Any]) -> list[Any]:
    return [definition.get(key) for key in ("type", "unit", "optionSet", "target", "level", "precision")]


def _merged(was: dict[str, Any], becomes: dict[str, Any], today: dict[str, Any]) -> dict[str, Any]:
    changed = {key: becomes.get(key) for key in was | becomes if was.get(key) != becomes.get(key)}
    lost = set(was.get("aliases", [])) - set(becomes.get("aliases", []))
    gained = [alias for alias in becomes.get("aliases", []) if alias not in was.get("aliases", [])]
    aliases = [alias for alias in dict.fromkeys([*today.get("aliases", []), *gained]) if alias not in lost]
    return today | changed | {"aliases": aliases}


def describe_changes(old: Schema, new: Schema) -> list[str]:
    """What differs between their parts, in sentences."""
    before, after = parts_of(old), parts_of(new)
    sentences = []
    new_options: dict[str, list[str]] = {}
    for part in (part for part in before | after if before.get(part) != after.get(part)):
        subject = f"The {part.kind} {quote(part.name)}" + (f" of {part.owner}" if part.owner else "")
        if part not in after:
            sentences.append(f"{subject} is removed.")
        elif part in before:
            sentences.append(f"{subject} {listing(_differences(before[part], after[part]))}.")
        elif part.kind == OPTION:
            new_options.setdefault(part.owner, []).append(quote(after[part].get("label", part.name)))
        else:
            sentences.append(f"{subject} is added.")
    added = (f"The option set {quote(slug)} gets {listing(labels)}." for slug, labels in new_options.items())
    return [*sentences, *added]


def _differences(was: dict[str, Any], becomes: dict[str, Any]) -> list[str]:
    found = []
    for key, words in _SETTINGS.items():
        if was.get(key) != becomes.get(key):
            given = becomes.get(key, "option" if key == "level" else None)
            found.append(f"loses its {words}" if given is None else f"gets the {words} {given}")
    if aliases := [quote(alias) for alias in becomes.get("aliases", []) if alias not in was.get("aliases", [])]:
        found.append(f"is also called {listing(aliases)}")
    return found
