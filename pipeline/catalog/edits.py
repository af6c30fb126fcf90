"""What differs between two texts of a record, and making one of the other.

An *edit* has its record's `index`, a `slug`, and that value's fragment `before` and `after`. Either may be null.
"""

from typing import Literal, NamedTuple

import polars as pl

from pipeline.catalog.stored import from_lines, line_parts, lines_of, markers, values_of_lines
from pipeline.core.table import is_one_of

NO_DIFFERENCES = pl.DataFrame(schema={"index": pl.UInt32} | dict.fromkeys(["slug", "before", "after"], pl.String))
# Up to this many of a record's values, `replaced` is quicker than putting all of them together again.
FEW_VALUES = 6


class Overlay(NamedTuple):
    """What patches do to their records."""

    edits: pl.DataFrame
    # The records that have a value which their patch lacks.
    partial: pl.Series

    def applied(self, data: pl.Series, patches: pl.Series) -> pl.Series:
        """A patch that says all of its record is the result, which spares putting that together again."""
        if self.partial.is_empty():
            return patches
        merged = edited(data, self.edits.filter(is_one_of(self.edits["index"], self.partial)))
        return patches.clone().scatter(self.partial, merged.gather(self.partial))


def overlay(data: pl.Series, patches: pl.Series) -> Overlay:
    """Like `differences`, but a value that a patch lacks stays."""
    edits, others = _line_by_line(data, patches)
    if others.is_empty():
        return Overlay(edits, others["index"])
    gained = values_of_lines(others["new"].list.set_difference(others["old"]))
    lost = others["old"].list.set_difference(others["new"])
    found = _paired(values_of_lines(lost, gained["slug"]), gained, "left")
    replacing = found.group_by("index").agg(pl.col("before").count())
    counts = pl.zeros(others.height, pl.UInt32, eager=True).scatter(replacing["index"], replacing["before"])
    found = found.with_columns(index=others["index"].gather(found["index"]))
    return Overlay(pl.concat([edits, found]), others["index"].filter(lost.list.len() > counts))


def differences(before: pl.Series, after: pl.Series) -> pl.DataFrame:
    """The edits that make one of the other."""
    edits, others = _line_by_line(before, after)
    if others.is_empty():
        return edits
    old, new = others["old"], others["new"]
    lost, gained = values_of_lines(old.list.set_difference(new)), values_of_lines(new.list.set_difference(old))
    found = _paired(lost, gained, "full")
    return pl.concat([edits, found.with_columns(index=others["index"].gather(found["index"]))])


def _line_by_line(before: pl.Series, after: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The edits of the records that have the same slugs on both sides, and the `old` and `new` lines of the others.

    Most records have, and comparing them thus takes half as long.
    """
    lines = pl.DataFrame({"old": lines_of(before), "new": lines_of(after)}).with_row_index()
    if lines.is_empty():
        return NO_DIFFERENCES, lines
    is_level = lines["old"].list.len() == lines["new"].list.len()
    pairs = lines.filter(is_level).explode("old", "new").filter(pl.col("old") != pl.col("new"))
    old, new = (pairs.select(line_parts(pl.col(side))).unnest(side) for side in ("old", "new"))
    shifted = pairs["index"].filter(old["slug"] != new["slug"]).unique()
    edits = pairs.select("index", slug=new["slug"], before=old["fragment"], after=new["fragment"])
    others = lines.filter(~is_level | is_one_of(lines["index"], shifted))
    return edits.filter(~is_one_of(edits["index"], shifted)), others


def _paired(lost: pl.DataFrame, gained: pl.DataFrame, how: Literal["left", "full"]) -> pl.DataFrame:
    joined = gained.join(lost, on=["index", "slug"], how=how, coalesce=True)
    return joined.select("index", "slug", before="fragment_right", after="fragment")


def few_replacements(edits: pl.DataFrame) -> pl.Series:
    """Which edits are of a record that keeps its slugs, and all but a few of its values."""
    counts = edits.group_by("index").agg(pl.len(), pl.col("before", "after").count())
    few = counts.filter(pl.col("len") <= FEW_VALUES, before=pl.col("len"), after=pl.col("len"))
    return is_one_of(edits["index"], few["index"])


def edited(data: pl.Series, edits: pl.DataFrame) -> pl.Series:
    """Apply the edits: take out each `before` and put in each `after`."""
    if edits.is_empty():
        return data
    in_place = few_replacements(edits)
    data = replaced(data, edits.filter(in_place).select("index", "slug", fragment="after"))
    if in_place.all():
        return data
    key = '"' + pl.col("slug") + '":'
    removed = (key + pl.col("before")).drop_nulls()
    added = (key + pl.col("after")).drop_nulls()
    by_record = edits.filter(~in_place).group_by("index").agg(removed=removed, added=added).sort("index")
    lines = lines_of(data.gather(by_record["index"])).list.set_difference(by_record["removed"])
    # A quote sorts before every character of a slug, so sorting the lines sorts the slugs.
    # `list.sort` gives the same, at a higher cost.
    in_order = pl.lit(lines.list.concat(by_record["added"])).list.eval(pl.element().sort())
    return data.clone().scatter(by_record["index"], pl.select(from_lines(in_order)).to_series())


def replaced(data: pl.Series, values: pl.DataFrame) -> pl.Series:
    """The records with these values, each an `index`, a `slug` and a `fragment`, in place of those that they have."""
    if values.is_empty():
        return data
    index, text, start, end = map(pl.col, ("index", "text", "start", "end"))
    key = markers(pl.col("slug"))
    spans = values.with_columns(text=data.gather(values["index"]))
    spans = spans.with_columns(start=text.str.find(key, literal=True) + key.str.len_chars()).sort("index", "start")
    spans = spans.with_columns(end=start + text.str.slice(start).str.find(",?\n"))
    since = pl.when(index == index.shift()).then(end.shift()).otherwise(0)
    rest = pl.when(index.ne_missing(index.shift(-1))).then(text.str.slice(end))
    piece = pl.concat_str(text.str.slice(since, start - since), "fragment", rest, ignore_nulls=True)
    texts = spans.select("index", text=piece).group_by("index", maintain_order=True).agg("text")
    return data.clone().scatter(texts["index"], texts["text"].list.join(""))


class Comparisons:
    """Compares texts of some records, and takes no pair apart twice. A pair has `index`, `before` and `after`."""

    def __init__(self) -> None:
        self._known: list[tuple[pl.DataFrame, pl.DataFrame]] = []

    def remember(self, pairs: pl.DataFrame, edits: pl.DataFrame) -> None:
        """The edits have their pair's position as their `index`."""
        self._known.append((pairs.select("index", "before", "after").with_row_index("pair"), edits))

    def edits(self, pairs: pl.DataFrame, worth_it: pl.Expr | bool = True) -> pl.DataFrame:
        """The `differences` of the pairs, which they name by position. One that is not `worth_it` may be left out."""
        due = pairs.with_row_index("place").filter(pl.col("before") != pl.col("after"))
        found = []
        for known, edits in self._known:
            if due.is_empty():
                break
            same = due.join(known, on="index").filter(before=pl.col("before_right"), after=pl.col("after_right"))
            # Two statements of a record seldom have one text, and the second is then compared again.
            same = same.select("pair", "place").filter(pl.all_horizontal(pl.all().is_first_distinct()))
            if not same.is_empty():
                places = pl.repeat(None, known.height, dtype=pl.UInt32, eager=True).scatter(same["pair"], same["place"])
                found.append(edits.with_columns(index=places.gather(edits["index"])).drop_nulls("index"))
                due = due.filter(~is_one_of(due["place"], same["place"]))
        if not due.is_empty() and not (due := due.filter(worth_it)).is_empty():
            new = differences(due["before"], due["after"])
            self.remember(due, new)
            found.append(new.with_columns(index=due["place"].gather(new["index"])))
        return pl.concat(found or [NO_DIFFERENCES])
