"""A load's defects: by kind, and cell by cell in the supplier's own rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import rule_target
from pipeline.core import codes
from pipeline.core.issues import ERROR
from pipeline.core.names import fold
from pipeline.core.parts import REASONS
from pipeline.core.table import ROW_NUMBER, Column, Table, is_one_of
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import FAMILY_ID, FEDERATED_ID, NAME, OPTION_ID
from pipeline.inspect.defects.wording import FILLED_IN, MENDED, WORDINGS, wanted_for
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results
from pipeline.steps.normalize import DEFAULT_VALUES, TRANSFORM_RULES, VALUE_MAPPING
from pipeline.steps.normalize.value_mapping import mapped_cells

_CELLS = pl.Schema({"row": ROW_NUMBER(), **dict.fromkeys(["code", "column", "name", "value"], pl.String())})
# Any other rule makes something of our own, such as a selling price, which the supplier must not see.
_MENDING_OPS = ("find_replace", "regex_replace")
_SAME_DEFECT = {codes.REFUSED_CELL.code: codes.UNREADABLE_VALUE.code, codes.REPEATED_ID.code: codes.DUPLICATE_ID.code}
_OF_RULES = [codes.RULE_FAILED.code, codes.EXPRESSION_FAILED.code]
_UNUSABLE = [codes.UNREADABLE_VALUE.code, codes.REFUSED_CELL.code]
_EXPLAINED = 20


class Defect(NamedTuple):
    """One kind of defect in one column, which is '' for the rows or the file as a whole."""

    code: str
    column: str
    rows: int
    first_row: int | None
    example: str
    problem: str
    wanted: str

    @property
    def key(self) -> str:
        """What makes it the same defect in another file."""
        return f"{self.code} {self.column}"

    @property
    def is_mended(self) -> bool:
        return self.code in (MENDED, FILLED_IN)


class FaultyRow(NamedTuple):
    """A row of the file, with its cells by header."""

    number: int
    id: str
    is_skipped: bool
    cells: dict[str, str | None]
    defects: list[Defect]

    @property
    def explanation(self) -> str:
        said = (f"{one.column or 'The row'}: {one.problem}. Wanted: {one.wanted}" for one in self.defects[:_EXPLAINED])
        return "\n".join(said)


@dataclass
class Defects:
    """`context` has the rules that the load ran with."""

    results: Results
    context: Context

    @cached_property
    def source(self) -> int:
        """The step with the rows that issues are numbered by: the file's own, unless a preprocessor made others."""
        return self.results.steps[-1].origin if IssueList(self.results, code=codes.RENUMBERED.code) else 0

    @cached_property
    def headers(self) -> list[str]:
        return [column.name for column in self.results.steps[self.source].columns if column.name != REASONS]

    @cached_property
    def kinds(self) -> list[Defect]:
        """The most frequent first, and those that were mended last."""
        first = pl.col("row", "name", "value").first()
        groups = self._cells.group_by("code", "column").agg(first, rows=pl.col("row").drop_nulls().n_unique())
        found = []
        for code, column, row, name, value, rows in groups.iter_rows():
            problem, wanted = WORDINGS[code]
            prop = self.context.vocabulary.labels().live(name or "")
            if prop and prop.slug in self._worked_out:
                prop = prop.without_rules().model_copy(update={"min": 0 if prop.min == 0 else None})
            example = self._as_sent(row, column, value) if row else ""
            found.append(
                Defect(code, column, rows, row, example, problem, wanted or wanted_for(prop, self.context.schema))
            )
        return sorted(found, key=lambda one: (one.is_mended, one.rows > 0, -one.rows, one.key))

    @cached_property
    def faulty_rows(self) -> pl.Series:
        """Those with a defect that no rule has put right come first."""
        cells = self._cells.drop_nulls("row").sort(pl.col("code").is_in([MENDED, FILLED_IN]), "row")
        return cells["row"].unique(maintain_order=True)

    def rows(self, most: int) -> Iterator[FaultyRow]:
        """The first of the `faulty_rows`, in the file's order."""
        chosen = self.faulty_rows.head(most)
        kinds = {(one.code, one.column): one for one in self.kinds}
        by_row: dict[int, list[Defect]] = {}
        for row, code, column in self._cells.filter(is_one_of(self._cells["row"], chosen))[
            "row", "code", "column"
        ].rows():
            by_row.setdefault(row, []).append(kinds[code, column])
        skipped = set(self._issues.filter(is_one_of(self._issues["row"], chosen), severity=ERROR)["row"])
        ids = self._ids(chosen)
        for chunk, span in enumerate(self.results.spans(self.source)):
            if chosen.is_between(span.first_row, span.last_row).any():
                table = self.results.table(self.source, chunk, self.headers)
                table = table.filter(is_one_of(table.rows, chosen))
                cells = {header: column.shown().to_list() for header, column in table.columns.items()}
                for place, row in enumerate(table.rows):
                    own = {header: texts[place] for header, texts in cells.items()}
                    yield FaultyRow(row, ids.get(row, ""), row in skipped, own, by_row[row])

    @cached_property
    def _issues(self) -> pl.DataFrame:
        frames = (frame.select(*_CELLS, "severity", "setting") for frame in IssueList(self.results).frames())
        return pl.concat([_CELLS.to_frame().with_columns(severity=pl.lit(""), setting=pl.lit("")), *frames])

    @cached_property
    def _cells(self) -> pl.DataFrame:
        issues = self._issues.filter(pl.col("code").is_in(list(WORDINGS)))
        # A sound number that our own rule has taken past a limit.
        is_number = pl.col("value").str.contains(r"^[0-9]+(\.[0-9]+)?( \S+)?$") & pl.col("setting").is_null()
        is_ours = pl.col("code").is_in(_UNUSABLE) & pl.col("name").is_in(self._worked_out) & is_number
        issues = issues.filter(~is_ours.fill_null(False)).select(_CELLS.names())
        is_rules = pl.col("code").is_in(_OF_RULES)
        # A rule that fails on an unusable cell adds nothing.
        issues = issues.filter(~is_rules | ~pl.col("code").is_in(_UNUSABLE).any().over("row"))
        mended = pl.concat([_CELLS.to_frame(), *self._mended()]).join(issues, on=["row", "column"], how="anti")
        cells = pl.concat([issues, mended])
        named = [
            (*pair, self._their_header(*pair)) for pair in cells.select("code", "column").drop_nulls().unique().rows()
        ]
        theirs = pl.DataFrame(named, dict.fromkeys(["code", "column", "theirs"], pl.String), orient="row")
        cells = cells.join(theirs, on=["code", "column"], how="left", maintain_order="left")
        cells = cells.with_columns(pl.col("code").replace(_SAME_DEFECT), column=pl.col("theirs").fill_null("")).drop(
            "theirs"
        )
        return cells.unique(["row", "code", "column"], keep="first").sort("row", "column", "code")

    def _their_header(self, code: str, column: str) -> str:
        """What the supplier calls a column. Nothing for one that only our rules have."""
        if column in self.headers or code == codes.COLUMN_GONE.code:
            return column
        context = self.context
        mapped = {slug: header for header, slug in context.rules.column_mappings.items()} if context.adapter else {}
        prop = context.vocabulary.labels().live(column)
        if column in mapped or (not prop and column in context.config.federated_mappings.values()):
            return mapped.get(column, column)
        return prop.title if prop else "Name" if column == NAME else ""

    @cached_property
    def _worked_out(self) -> list[str]:
        """The properties that rules calculate. Their limits are ours, and say nothing of the supplier's cells."""
        context = self.context
        rules = context.rules.transform_rules if context.adapter else []
        names = [
            *(rule.field for rule in rules if rule.op not in _MENDING_OPS),
            *names_in(context.config, Use.COMPUTED),
        ]
        mapped = {fold(header): slug for header, slug in context.rules.column_mappings.items()} if rules else {}
        return [slug for name in names for slug in context.vocabulary.labels().slugs_for(mapped.get(fold(name), name))]

    def _mended(self) -> Iterator[pl.DataFrame]:
        if self.context.adapter is None:
            return
        for step, entry in enumerate(self.results.steps):
            for chunk, record in enumerate(
                entry.chunks if entry.name in (VALUE_MAPPING, TRANSFORM_RULES, DEFAULT_VALUES) else ()
            ):
                if not record.changed:
                    continue
                before, after = (self.results.table(at, chunk, record.changed) for at in (step - 1, step))
                for name, old in before.columns.items():
                    if old.header in self.headers and name in after:
                        where = self._is_mended(entry.name, before, name, after[name])
                        code = FILLED_IN if entry.name == DEFAULT_VALUES else MENDED
                        cells = pl.DataFrame({"row": before.rows, "value": old.shown()}).filter(where)
                        yield cells.select(
                            "row", code=pl.lit(code), column=pl.lit(old.header), name=pl.lit(name), value="value"
                        )

    def _is_mended(self, step: str, before: Table, name: str, new: Column) -> pl.Series:
        differs = before[name].text.ne_missing(new.text)
        if step == VALUE_MAPPING:
            return differs & mapped_cells(before, name, self.context)
        if step == DEFAULT_VALUES:
            return differs & before[name].is_empty()
        ops = {
            rule.op
            for rule in self.context.rules.transform_rules
            if rule_target(rule.field, before, self.context) == name
        }
        return differs & (bool(ops) and ops <= set(_MENDING_OPS))

    def _as_sent(self, row: int, header: str, value: str | None) -> str:
        """The cell as the file has it. An issue's own value may be one that our rules worked out."""
        place = self.results.locate(self.source, row) if header in self.headers else None
        if place is None:
            return ""
        cell = self.results.table(self.source, place[0], [header])[header].shown()[place[1]] or ""
        return value if value and value in cell else cell

    def _ids(self, rows: pl.Series) -> dict[int, str]:
        """From the file's own columns, as the last step that has any ids traces them."""
        for step in reversed(self.results.steps):
            by_name = {column.name: column.header for column in step.columns if column.header in self.headers}
            if headers := list(
                dict.fromkeys(by_name[name] for name in (OPTION_ID, FEDERATED_ID, FAMILY_ID) if name in by_name)
            ):
                break
        else:
            named = self.context.config.federated_mappings
            headers = [named[name] for name in (OPTION_ID, FEDERATED_ID, FAMILY_ID) if named.get(name) in self.headers]
        ids: dict[int, str] = {}
        for table in self.results.tables(self.source, list(filter(None, headers))) if headers else ():
            chosen = table.filter(is_one_of(table.rows, rows))
            texts = pl.select(pl.coalesce(chosen[header or ""].shown() for header in headers)).to_series()
            ids.update(zip(chosen.rows, texts.fill_null(""), strict=True))
        return ids
