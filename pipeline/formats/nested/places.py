"""Which of the records in a file are its products."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pipeline.core.codes import NESTED_RECORDS, SEVERAL_LISTS
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import fold, listing, quote
from pipeline.core.selectors import outer_name
from pipeline.formats.header import id_names

Keys = tuple[str, ...]

# A record of any kind may have these, so they do not show it to be a product.
_COMMON_FIELD = re.compile(
    "_?id|uu?id|guid|key|code|number|no|nr|slug|handle|name|title|label|description|url|link|image|picture|"
    "active|enabled|status|type|position|currency|language|date|version"
)
_COMMON_RECORD = re.compile("(?:item|row|record|element|node|object|value|result|list)s?|entry|entries|data")
_WITHDRAWN = re.compile("delet|remov|discontinu|archiv|inactive|obsolete")
_MOSTLY = 0.75
_PRODUCT_NAMES = "product|produkt|produit|producto|prodotto|article|artikel|offer|item"
_PRODUCT = re.compile(f"{_PRODUCT_NAMES}|entry|shopitem")
_PRODUCTS = re.compile(f"(?:{_PRODUCT_NAMES})[se]?|entry|entries|shopitem")
_VARIANTS = frozenset({"variant", "variants", "variations", "varianten"})
_OTHER_THINGS = re.compile("categories|brands|currencies|manufacturers|stores|warehouses|gifts")
_MOST_COMPARED = 100
CONVINCING = 2  # known names that mark a record as a row whether or not it repeats


@dataclass(frozen=True)
class Group:
    """The records at one place in the file."""

    path: Keys
    fields: frozenset[str]  # folded
    is_list: bool

    def lies_within(self, other: "Group") -> bool:
        return len(self.path) > len(other.path) and self.path[: len(other.path)] == other.path

    @property
    def is_like_a_product(self) -> bool:
        """By its name, or because it has variants. A list of categories may call its entries `item` too."""
        names = [field_name(key) for key in self.path[-2:]]
        if not names or not (_PRODUCTS if self.is_list else _PRODUCT).fullmatch(names[-1]):
            return not _VARIANTS.isdisjoint(self.fields)
        return len(self.fields) > 1 and not _OTHER_THINGS.fullmatch(names[0])


def main_group(likeliest: Group, groups: Sequence[Group], known: Collection[str]) -> Group:
    """The records that hold the id. In a file of one product, its wrapper or a list in it may seem likelier."""
    ids, names = id_names(known), _outer_names(known)
    own_ids = _outer_names(ids)
    inner_ids = {field_name(outer_name(name)) for name in ids if outer_name(name) != name}

    def ids_held(group: Group) -> int:
        return len(group.fields & own_ids)

    def is_convincing(group: Group) -> bool:
        return len(group.fields & names) >= CONVINCING

    def may_replace(group: Group) -> bool:
        is_marked = group.is_like_a_product or not inner_ids.isdisjoint(group.fields)
        if likeliest.lies_within(group):
            return is_marked
        return (is_marked or is_convincing(group)) and not (likeliest.is_list and is_convincing(likeliest))

    def is_product_instead(group: Group) -> bool:
        """A product around its variants, or an entry within a feed that has an id and a title of its own."""
        is_wrapped = len(likeliest.path) == 1 and not likeliest.is_list and group.lies_within(likeliest)
        is_related = likeliest.lies_within(group) or (is_wrapped and is_convincing(group))
        return is_related and group.is_like_a_product and not likeliest.is_like_a_product

    if not any(map(ids_held, groups)):
        return _without_ids(likeliest, [group for group in groups if may_replace(group)], groups)
    held = ids_held(likeliest)
    better = [group for group in groups if ids_held(group) > held and may_replace(group)]
    better = better or [group for group in groups if ids_held(group) == held > 0 and is_product_instead(group)]
    return max(better, key=lambda group: (ids_held(group), group.is_like_a_product), default=likeliest)


def _without_ids(likeliest: Group, others: list[Group], groups: Sequence[Group]) -> Group:
    """Before a loader names the id: the products, or the outermost list around them, such as their categories."""
    products = [group for group in (likeliest, *others) if group.is_like_a_product]
    outermost = [group for group in products if not any(map(group.lies_within, products[:_MOST_COMPARED]))]
    if not outermost:
        return likeliest
    chosen = outermost[0] if outermost[0] is likeliest else max(outermost, key=lambda group: len(group.fields))
    lists_around = [group for group in groups if group.is_list and len(group.fields) > 1 and chosen.lies_within(group)]
    return min(lists_around, key=lambda group: len(group.path), default=chosen)


def row_places(rows: Group, groups: Iterable[Group], known: Collection[str]) -> list[Keys]:
    """Where `rows` and its like are. Outer groups must come first. Raises `StopLoad` where one is in doubt."""
    ids, names = _outer_names(id_names(known)), _outer_names(known)
    found: dict[Keys, bool] = {}
    for group in groups:
        path = group.path
        if path == rows.path:
            found[path] = True
        elif path == rows.path[: len(path)] or any(path[:end] in found for end in range(len(path))):
            continue  # a wrapper around the rows, or a part of one such as its variants
        elif (is_alike := _is_alike(group, rows, ids & rows.fields, names)) is not None:
            found[path] = is_alike
    if not all(found.values()):
        message = f"The records in {_places(list(found))} may all be products, but do not seem to be of one kind."
        raise StopLoad(SEVERAL_LISTS, f"{message} {SEVERAL_LISTS.advice}")
    return list(found)


def _is_alike(group: Group, rows: Group, ids: set[str], known: set[str]) -> bool | None:
    """None for records of another kind, and False for a doubt. Without `ids` there is no load yet to put in doubt."""
    shared = group.fields & rows.fields
    is_same = group.fields == rows.fields
    # A list that shares only the id refers to products, and holds none.
    if not shared or (ids and not ids & shared) or (len(shared) == 1 and not is_same):
        return None
    telling = {name for name in (shared & known if ids else shared) if not _COMMON_FIELD.fullmatch(name)}
    name = fold(group.path[-1])
    is_namesake = name == fold(rows.path[-1]) and bool(telling or not _COMMON_RECORD.fullmatch(name))
    is_close = bool(telling & ids) and len(shared) >= _MOSTLY * len(group.fields | rows.fields)
    if is_namesake or is_close or (is_same and telling):
        is_withdrawn = any(_WITHDRAWN.search(fold(key)) for key in {*group.path} ^ {*rows.path})
        return None if is_withdrawn and not ids else not is_withdrawn
    return False if ids and (telling or (is_same and group.is_list)) else None


def _outer_names(names: Iterable[str]) -> set[str]:
    """As a record's own fields: `cost.net` lies in `cost`, and `@id` and `g:id` are `id`."""
    return {form for name in names for form in (fold(name), field_name(outer_name(name)))}


def field_name(name: str) -> str:
    return fold(name.rpartition(":")[2].removeprefix("@"))


def report_places(paths: Sequence[Keys], report: Report) -> None:
    lists = "list" if len(paths) == 1 else "lists"
    report.add(NESTED_RECORDS, f"The rows are taken from the {lists} {_places(paths)}, and the rest is passed over.")


def _places(paths: Sequence[Keys]) -> str:
    return listing([quote(".".join(path).encode(errors="replace").decode()) for path in paths])
