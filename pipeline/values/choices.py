"""Cells that name one of a few choices: an option of a set, or yes and no."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl

from pipeline.core.names import caseless, did_you_mean, free_name, listing, option_key, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, distinct_texts, spread
from pipeline.definitions.entity_types import OptionDefinition
from pipeline.definitions.option_trees import DEEPEST, STEP, placed, steps_of
from pipeline.values.cells import NONE_UNKNOWN, Parser, Unreadable

_TRUE = "true t yes y 1 1.0 on active enabled ja oui si sí sì sim wahr vrai"
_FALSE = "false f no n 0 0.0 off inactive disabled nein nee nej non não nao falsch faux"
# Suggestions cost a comparison with every option, so a set of very many does without.
_MOST_TO_SUGGEST_FROM = 200


class OptionIndex:
    """Finds an option set's options by what a cell says."""

    def __init__(self, options: Sequence[OptionDefinition]) -> None:
        # Of two with one label, the later entry wins: a live option, then the first listed.
        ranked = sorted(placed(options), key=lambda option: option.archived)[::-1]
        self._by_key = {option.key: option for option in ranked}
        self._by_label = {option.title: option for option in ranked if option.label and not option.archived}
        self._in_any_case = {caseless(alias): option for option in ranked for alias in option.aliases}
        self._in_any_case |= {caseless(option.key): option for option in ranked}
        self._ambiguous: dict[str, list[OptionDefinition]] = {}
        self._is_tree = any(option.parent for option in ranked)
        if self._is_tree:
            self._add_ends_of_paths(ranked)
        self._in_any_case |= {caseless(option.title): option for option in ranked if option.label}

    def _add_ends_of_paths(self, ranked: Sequence[OptionDefinition]) -> None:
        """A leaf, an alias or the end of a path finds an option if no other has it."""
        by_name: dict[str, list[OptionDefinition]] = defaultdict(list)
        for option in ranked:
            for name in set(map(caseless, _names_in_tree(option))):
                by_name[name].append(option)
        for name, named in by_name.items():
            live = [option for option in named if not option.archived] or named
            if len(live) == 1:
                self._in_any_case[name] = live[0]
            else:
                self._in_any_case.pop(name, None)
                self._ambiguous[name] = live[::-1]

    def find(self, text: str) -> OptionDefinition | None:
        """The option with this key exactly, else this label, path, key or alias in any case. It may be archived."""
        found = self._by_key.get(text) or self._by_label.get(text) or self._in_any_case.get(caseless(text))
        if found or not self._is_tree:
            return found
        paths = (caseless(re.sub(rf"\s*[{signs}]\s*", STEP, text)) for signs in (">›»", "/"))
        return next(filter(None, map(self._in_any_case.get, paths)), None)

    def names_of(self, option: OptionDefinition) -> list[str]:
        """All that find it."""
        names = (option.key, *_names_in_tree(option))
        return [name for name in names if (found := self.find(name)) and found.key == option.key]

    def is_ambiguous(self, text: str) -> bool:
        return caseless(text) in self._ambiguous and not self.knows(text)

    def why_unknown(self, text: str) -> str:
        """A sentence, after a space, that names what the text may mean. Empty if nothing is near."""
        if several := self._ambiguous.get(caseless(text)):
            return f" It is the end of {listing([quote(option.title) for option in several])}, so give its path."
        titles = self._by_label or self._by_key
        return did_you_mean(text, titles) if len(titles) <= _MOST_TO_SUGGEST_FROM else ""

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


def _names_in_tree(option: OptionDefinition) -> list[str]:
    steps = option.title.split(STEP)
    return [*(STEP.join(steps[start:]) for start in range(len(steps))), *option.aliases]


class OptionAdder:
    """Adds options to a set. A path such as `Garden > Tools` gets one for each new step."""

    def __init__(self, options: Sequence[OptionDefinition]) -> None:
        self.index = OptionIndex(options)
        self._keys = {option.key for option in options}
        self._by_path = {caseless(option.title): option.key for option in placed(options)}
        self.added: list[OptionDefinition] = []

    def add(self, path: str, **fields: str | None) -> None:
        """`fields` are the last step's own, such as its key."""
        steps = self._steps(path)
        parent = None
        for depth, label in enumerate(steps, 1):
            so_far = STEP.join(steps[:depth])
            is_last = depth == len(steps)
            key = None if is_last and fields else self._key_of(so_far)
            if key is None:
                own = {"key": free_name(option_key(so_far), self._keys, "-"), "label": label, "parent": parent}
                self.added.append(OptionDefinition.parse(own | (fields if is_last else {})))
                self._by_path[caseless(so_far)] = key = self.added[-1].key
                self._keys.add(key)
            parent = key

    def _key_of(self, path: str) -> str | None:
        known = self.index.find(path)
        return self._by_path.get(caseless(path)) or (known.key if known else None)

    def _steps(self, path: str) -> list[str]:
        """A digit may follow the sign where an option stands before it: `Garden > 3D Printers`, but not `size > 40`."""
        steps: list[str] = []
        for step in steps_of(path):
            first, *others = step.split(STEP)
            steps.append(first)
            for other in others:
                steps += [other] if self._key_of(STEP.join(steps)) else [steps.pop() + STEP + other]
        return steps if 1 < len(steps) <= DEEPEST else [path]


def new_options(options: Sequence[OptionDefinition], labels: Iterable[str]) -> list[OptionDefinition]:
    """Those that the set needs for each of the labels to find one."""
    adder = OptionAdder(options)
    for label in labels:
        if not adder.index.knows(label) and not adder.index.is_ambiguous(label):
            adder.add(label)
    return adder.added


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
