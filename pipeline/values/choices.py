"""Cells that name one of a few choices: an option of a set, or yes and no."""

from collections.abc import Sequence

import polars as pl

from pipeline.core.names import caseless
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, distinct_texts, spread
from pipeline.definitions.entity_types import OptionDefinition
from pipeline.values.cells import NONE_UNKNOWN, Parser, Unreadable

_TRUE = "true t yes y 1 1.0 on active enabled ja oui si sí sì sim wahr vrai"
_FALSE = "false f no n 0 0.0 off inactive disabled nein nee nej non não nao falsch faux"


class OptionIndex:
    """Finds an option set's options by what a cell says."""

    def __init__(self, options: Sequence[OptionDefinition]) -> None:
        # Of two with one label, the later entry wins: a live option, then the first listed.
        ranked = sorted(options, key=lambda option: option.archived)[::-1]
        self._by_key = {option.key: option for option in ranked}
        self._by_label = {option.label: option for option in ranked if option.label and not option.archived}
        self._in_any_case = {caseless(alias): option for option in ranked for alias in option.aliases}
        self._in_any_case |= {caseless(option.key): option for option in ranked}
        self._in_any_case |= {caseless(option.label): option for option in ranked if option.label}

    def find(self, text: str) -> OptionDefinition | None:
        """The option with this key exactly, else this label, key or alias in any case. It may be archived."""
        return self._by_key.get(text) or self._by_label.get(text) or self._in_any_case.get(caseless(text))

    def knows(self, text: str) -> bool:
        return self.find(text) is not None

    def to_keys(self, column: Column, kind: Kind, keep_unknown: bool) -> tuple[Column, pl.DataFrame]:
        """The cells as keys, and a row for each unknown or archived member. A multi-select must be split already."""
        distinct = distinct_texts(column.text)
        texts = distinct.to_list()
        matches = [self._match(text, keep_unknown) for text in texts]
        keys = [key for key, _ in matches]
        unknown_by_text = {text: members for text, (_, members) in zip(texts, matches, strict=True) if members}
        unknown = _rows_with(column, unknown_by_text)
        answers = column.text if keys == texts else spread(column.text, distinct, pl.Series(keys, dtype=pl.String))
        if unknown.is_empty():
            return column.put(column.is_filled(), answers, kind), unknown
        matched = answers.is_not_null()
        if keep_unknown and kind != Kind.LIST:
            matched = matched.scatter(unknown["index"], False)
        refused = column.is_filled() & answers.is_null()
        return column.put(matched, answers, kind).put(refused, None, Kind.REFUSED), unknown

    def _match(self, text: str, keep_unknown: bool) -> tuple[str | None, list[str]]:
        """One cell as keys, and those of its members that are no live option."""
        kept: dict[str, None] = {}
        unknown: dict[str, None] = {}
        for member in text.split(MEMBER_SEPARATOR):
            option = self.find(member)
            if option and not option.archived:
                kept[option.key] = None
                continue
            unknown[member] = None
            if keep_unknown:
                kept[member] = None
        return MEMBER_SEPARATOR.join(kept) or None, list(unknown)


def _rows_with(column: Column, unknown: dict[str, list[str]]) -> pl.DataFrame:
    if not unknown:
        return NONE_UNKNOWN
    pairs = [(text, member) for text, members in unknown.items() for member in members]
    members = pl.DataFrame(pairs, schema={"text": pl.String, "value": pl.String}, orient="row")
    cells = column.text.to_frame("text").with_row_index()
    return cells.join(members, on="text", maintain_order="left_right").select(NONE_UNKNOWN.columns)


class BooleanParser(Parser):
    """Reads words as true or false. A supplier's own words win over the usual ones."""

    kind = Kind.BOOLEAN

    def __init__(self, truthy: Sequence[str] = (), falsy: Sequence[str] = ()) -> None:
        meanings = ((_TRUE.split(), "true"), (_FALSE.split(), "false"), (truthy, "true"), (falsy, "false"))
        self._words = {caseless(word): meaning for words, meaning in meanings for word in words}
        self.settled = None if truthy or falsy else "^(?:true|false)$"

    def parse(self, text: str) -> str:
        meaning = self._words.get(caseless(text))
        if meaning is None:
            raise Unreadable("is neither true nor false. Write yes or no, or add the word to the adapter's booleans.")
        return meaning
