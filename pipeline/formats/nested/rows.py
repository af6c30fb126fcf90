"""Turns a record into rows: one for each entry of the list that holds the id, with the cells that selectors pick."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from pipeline.core.names import fold
from pipeline.core.selectors import Selector, parent_and_last, parse_selector
from pipeline.formats.nested.cells import Value, joined, size_of
from pipeline.formats.nested.entries import ListEntry, enclosing_paths
from pipeline.formats.nested.numbered import NAME_FIELD, add_numbered_list, naming_list
from pipeline.formats.nested.picking import Picker

Chain = tuple[str, ...]  # the folded paths around an id, from the outermost
Cells = dict[str, Value]


class RowMaker:
    """Makes the rows of one file. `as_in_file` respells a path that a rule names, as its format knows best."""

    def __init__(self, ids: Collection[str], selectors: Collection[str], as_in_file: Callable[[str], str]) -> None:
        self._selectors = [_respelled(one, as_in_file) for one in filter(None, map(parse_selector, selectors))]
        self._spellings = {fold(name): name for name in selectors}
        chains = {_chain_around(name, as_in_file) for name in ids}
        self._chains = sorted(chain for chain in chains if chain and not any(_leads_to(chain, one) for one in chains))
        picks = [pick for selector in self._selectors for pick in selector.picks]
        self._numbered = sorted({pick.path for pick in picks if fold(pick.field) == NAME_FIELD})
        self._pickers: dict[Chain, list[Picker]] = {}
        self.id_paths = {path for chain in self._chains for path in chain}
        # The lists whose entries a reader must hand over.
        self.paths = self.id_paths | {fold(pick.path) for pick in picks}
        for path in self._numbered:
            self.paths |= {fold(naming_list(path)), fold(parent_and_last(path)[0])} - {""}

    def rows(self, record: ListEntry) -> Iterator[tuple[Cells, int]]:
        """Each row, and the size of what it takes over from the entries around it."""
        for path in self._numbered:
            add_numbered_list(record, path)
        chain = self._chain_in(record)
        if chain not in self._pickers:
            self._pickers[chain] = self._pickers_along(chain)
        return self._rows(record, chain, self._pickers[chain], {}, 0)

    def _chain_in(self, record: ListEntry) -> Chain:
        """The way to the rows. Ids in two lists of several entries give none, since pairing those would be a guess."""
        weights = {}
        for chain in self._chains:
            if lists := [record.lists[path] for path in chain if path in record.lists]:
                weights[chain] = max((len(entries), entries[0].in_array) for entries in lists)
        chosen = max(weights, key=weights.__getitem__, default=self._chains[0] if self._chains else ())
        has_rival = any(_branches(record, chain, chosen) for chain in weights if chain != chosen)
        return () if has_rival else _without_gaps(chosen, record)

    def _pickers_along(self, chain: Chain) -> list[Picker]:
        """For the record and each list of the chain, the selectors that pick within one of its entries."""

        def depth(selector: Selector) -> int:
            return sum(fold(selector.picks[0].path).startswith(f"{path}.") for path in chain)

        return [Picker.of(one for one in self._selectors if depth(one) == level) for level in range(len(chain) + 1)]

    def _rows(
        self, entry: ListEntry, chain: Chain, pickers: list[Picker], outer: Cells, size: int
    ) -> Iterator[tuple[Cells, int]]:
        inner = entry.lists.get(chain[0], []) if chain else []
        own = _without(entry, inner, chain[0]) if chain else dict(entry.values)
        picked: Cells = {}
        pickers[0].pick([entry], picked)
        for name, value in picked.items():
            own.setdefault(self._spellings.get(fold(name), name), value)  # a key of that very name wins
        own = {name: joined(value) if type(value) is list else value for name, value in own.items()}
        cells = outer | own
        filled = [one for one in inner if one.values not in ({one.path: None}, {one.path: ""})]
        if not filled:
            # It has no id then, which is an error unless it can stand as a family.
            yield cells, size
            return
        size += size_of(own.values())
        for one in filled:
            yield from self._rows(one, chain[1:], pickers[1:], cells, size)


def _without(entry: ListEntry, inner: list[ListEntry], path: str) -> Cells:
    """An entry's cells without those of a list in it. An empty list has a cell of its own."""
    left_out = {column for one in inner for column in one.values}
    if not inner:
        left_out = {name for name, value in entry.values.items() if value is None and fold(name) == path}
    return {name: value for name, value in entry.values.items() if name not in left_out}


def _chain_around(id_name: str, as_in_file: Callable[[str], str]) -> Chain:
    """A selector picks from its own list, so only the lists around that one make rows."""
    selector = parse_selector(id_name)
    path = as_in_file(selector.picks[0].path if selector else id_name)
    return tuple(map(fold, enclosing_paths(path)))


def _without_gaps(chain: Chain, record: ListEntry) -> Chain:
    """A key with a dot in it stands for two levels, so a record may lack a path and have one below it."""
    last = max((place for place, path in enumerate(chain) if path in record.lists), default=0)
    return tuple(path for place, path in enumerate(chain) if place >= last or path in record.lists)


def _leads_to(chain: Chain, other: Chain) -> bool:
    return len(chain) < len(other) and other[: len(chain)] == chain


def _branches(record: ListEntry, chain: Chain, chosen: Chain) -> bool:
    """Whether a chain has a list of several entries after it parts from the chosen one."""
    shared = [path for path in chain if path in chosen and path in record.lists]
    owners = record.lists[shared[-1]] if shared else [record]
    return any(len(owner.lists.get(path, ())) > 1 for owner in owners for path in chain if path not in chosen)


def _respelled(selector: Selector, as_in_file: Callable[[str], str]) -> Selector:
    picks = []
    for pick in selector.picks:
        path = as_in_file(pick.path)
        field = as_in_file(f"{pick.path}.{pick.field}")[len(path) + 1 :] if pick.field else ""
        picks.append(pick._replace(path=path, field=field))
    return replace(selector, picks=tuple(picks), path=as_in_file(selector.path))
