"""Which column of a nested file is the id, and so what a row is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.core.names import fold
from pipeline.formats.nested.cells import texts_of
from pipeline.formats.nested.entries import ListEntry, enclosing_paths
from pipeline.suggest.headers import Likeness, likeness
from pipeline.suggest.proposals import words
from pipeline.suggest.records.names import own_name, words_in

_VARIANTS = re.compile(
    r"(?:product_?)?(?:variant(?:s|en|es?|i)?|variations?|skus?|children|sizes?|colou?rs?|colou?rways?|offers?"
    r"|combinations?|declinaisons?|modifications?|wariant(?:y)?)"
)
_PRODUCTS = re.compile(r"(?:product|produkt|produit|article|artikel|item|good)[se]?")
# What a product refers to has ids too.
_REFERENCES = re.compile(
    r"relat|accessor|zubeh|similar|recommend|(?:cross|up)_?sell|component|bundle|parts|referen|replace|spare|linked"
)
_NOT_THE_OWN = {"parent", "group", "category", "brand", "manufacturer", "buyer", "alt", "shop", "currency", "image"}
_MOSTLY = 0.95
_SKU, _ID, _OTHER_CODE, _BARCODE = 4, 3, 2, 1


class _Candidate(NamedTuple):
    """A column that tells some entries apart. The greater is the likelier id."""

    hint: int
    is_plain: bool  # no web address or sentence
    nearness: int
    earliness: int
    column: str


def propose_ids(records: list[ListEntry]) -> tuple[str | None, str | None]:
    """The id's column and, where the rows are variants, their family's."""
    lists = _lists_in(records)
    own = _best_id(records, "", lists)
    inner = {path: found for path, entries in lists.items() if (found := _best_id(entries, path, lists))}
    with_rows = [path for path, found in inner.items() if _holds_rows(path, found, own)]
    if not with_rows:
        return own and own.column, None
    path = max(with_rows, key=lambda path: (inner[path].hint == _SKU, len(lists[path]), path.count(".")))
    if _is_of_products(path) and (not own or own.hint < _SKU or inner[path].hint < _SKU) and _have_names(lists[path]):
        return inner[path].column, None  # the records are categories or brands
    products = [outer for outer in enclosing_paths(path) if outer in inner and _is_of_products(outer)]
    family = inner[products[-1]] if products else own
    return inner[path].column, family and family.column


def _lists_in(records: list[ListEntry]) -> dict[str, list[ListEntry]]:
    """The entries of each list of records. XML shows a list only by repeating it, so its name may have to tell."""
    entries: dict[str, list[ListEntry]] = {}
    repeated = set()
    for record in records:
        for found in record.lists.values():
            path = found[0].path
            entries.setdefault(path, []).extend(found)
            parents = record.lists.get(fold(path.rpartition(".")[0]), [record])
            if found[0].in_array or len(found) > len(parents):
                repeated.add(path)

    def is_list(path: str) -> bool:
        is_wrapper = len(entries[path][0].lists) > 1 and all(len(_children(one)) == 1 for one in entries[path][:5])
        return path in repeated or (bool(_VARIANTS.fullmatch(own_name(path).lower())) and not is_wrapper)

    return {path: found for path, found in entries.items() if is_list(path)}


def _children(entry: ListEntry) -> set[str]:
    return {column.removeprefix(f"{entry.path}.").partition(".")[0] for column in entry.values}


def _holds_rows(path: str, inner: _Candidate, own: _Candidate | None) -> bool:
    if _REFERENCES.search(path.lower()):
        return False
    name = own_name(path).lower()
    has_own_sku = bool(own and own.hint == _SKU)
    if re.match("varia", name) or (_VARIANTS.fullmatch(name) and inner.hint in (_SKU, _BARCODE)):
        return inner.hint == _SKU or not has_own_sku or inner.hint == _ID
    return not has_own_sku and (inner.hint == _SKU or _is_of_products(path))


def _is_of_products(path: str) -> bool:
    return bool(_PRODUCTS.fullmatch(own_name(path).lower()))


def _have_names(entries: list[ListEntry]) -> bool:
    return any(words.NAME.within(own_name(column)) for column in entries[0].values)


def _best_id(entries: list[ListEntry], path: str, lists: dict[str, list[ListEntry]]) -> _Candidate | None:
    return max(_candidates(entries, path, lists), default=None)


def _candidates(entries: list[ListEntry], path: str, lists: dict[str, list[ListEntry]]) -> Iterator[_Candidate]:
    columns = dict.fromkeys(column for entry in entries for column in entry.values)
    for place, column in enumerate(columns):
        between = [outer for outer in enclosing_paths(column) if len(outer) > len(path)]
        if column == path or any(outer in lists for outer in between) or not (hint := _hint(column, between)):
            continue
        cells = (texts_of(entry.values.get(column)) for entry in entries)
        texts = {cell[0] for cell in cells if len(cell) == 1 and cell[0]}
        if len(texts) >= _MOSTLY * len(entries):
            is_plain = not any("://" in text or text.count(" ") > 2 for text in texts)
            yield _Candidate(hint if is_plain else min(hint, _OTHER_CODE), is_plain, -len(between), -place, column)


def _hint(column: str, between: list[str]) -> int:
    """How much a column's name speaks for its being an id. `brand.id` is another thing's."""
    name = own_name(column)
    own_words = words_in(name)
    if not _NOT_THE_OWN.isdisjoint(word for part in (name, *between) for word in words_in(part)):
        return 0
    if words.BARCODE.within(name):
        return _BARCODE
    if own_words == ["id"]:
        return _OTHER_CODE if between else _ID
    if "sku" in own_words or likeness(name, "sku") >= Likeness.SYNONYM:
        # `product_id` in a variant is its product's, and two vendors may have the same `vendorCode`.
        return _SKU if "sku" in own_words or {"id", "vendor"}.isdisjoint(own_words) else _OTHER_CODE
    if own_words[-1:] in (["aid"], ["pid"]) and own_words[0] == "supplier":
        return _SKU
    return _OTHER_CODE if words.CODE.ends(name) or words.CODE_FIRST.starts(name) or words.FAMILY.ends(name) else 0
