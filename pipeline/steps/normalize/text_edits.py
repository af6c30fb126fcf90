"""The rules that edit a cell's text, or join it from other cells."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import EXPRESSION_TIME_LIMIT, RULE_FAILED
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Mark, Table, any_of, is_one_of, literal_cell, only
from pipeline.definitions.entity_types import LIST_TYPES
from pipeline.definitions.rules import TransformRule
from pipeline.steps.operands.readings import OperandReader, input_column

TEXT_EDITS: dict[str, Callable[[pl.Expr, TransformRule], pl.Expr]] = {
    "prepend": lambda text, rule: pl.lit(literal_cell(rule.value)[0] or "") + text,
    "append": lambda text, rule: text + pl.lit(literal_cell(rule.value)[0] or ""),
    "find_replace": lambda text, rule: text.str.replace_many([rule.find], [rule.replace]),
    "regex_replace": lambda text, rule: text.str.replace_all(rule.find, rule.replacement),
    "uppercase": lambda text, _: text.str.to_uppercase(),
    "lowercase": lambda text, _: text.str.to_lowercase(),
    "slugify": lambda text, _: text.str.to_lowercase().str.replace_all(r"[^\pL\pM\pN]+", "-").str.strip_chars("-"),
    "truncate": lambda text, rule: text.str.slice(0, rule.length),
}
_CHOOSE_CASE = ("uppercase", "lowercase", "slugify")
# At worst a cell costs a nanosecond for each pair of its bytes: 4 s for a MiB of short cells, and 1 s for these pairs.
_SHORT_CELL_BYTES = 4096
_HARMLESS_PAIRS = 10**9
_TRIAL = """
import json, signal, sys, polars
cells, pattern, seconds = json.load(sys.stdin)
signal.signal(signal.SIGPROF, signal.SIG_DFL)
signal.setitimer(signal.ITIMER_PROF, seconds)
polars.Series(cells).str.count_matches(pattern)
"""


def edit_text(column: Column, rule: TransformRule) -> Column:
    """Edit each filled cell, or each member of a list."""
    edit, text = TEXT_EDITS[rule.op], pl.lit(column.text)
    edited = edit(text, rule).str.strip_chars()
    if (is_list := column.is_kind(Kind.LIST)).any():
        members = text.str.split(MEMBER_SEPARATOR).list.eval(edit(pl.element(), rule).replace("", None))
        edited = pl.when(pl.lit(is_list)).then(members.list.join(MEMBER_SEPARATOR)).otherwise(edited)
    filled = column.text.is_not_null() & ~_errors_left_alone(column, rule)
    result = column.put(filled, pl.select(edited.replace("", None)).to_series())
    # An edited number or boolean is text again.
    differs = result.text.ne_missing(column.text)
    result = result.put(differs & column.is_kind(Kind.NUMBER), result.text, Kind.CANONICAL)
    result = result.put(differs & column.is_kind(Kind.BOOLEAN), result.text, Kind.RAW).tidied()
    return result.marked(filled, Mark.OWN_CASE) if rule.op in _CHOOSE_CASE else result


def _errors_left_alone(column: Column, rule: TransformRule) -> pl.Series:
    """The spreadsheet errors that the rule does not replace by name. Once edited, they would pass for values."""
    errors = is_sheet_error(column.text)
    if not errors.any() or rule.op not in ("find_replace", "regex_replace"):
        return errors
    text = only(column.text, errors)
    if rule.op == "find_replace":
        return errors & text.ne_missing(rule.find)
    pattern = rule.find.replace("\\", "").upper()
    named = [error for error in text.drop_nulls().unique() if "#" in pattern or error.strip("#!?").upper() in pattern]
    is_replaced = text.str.extract(rule.find, 0).eq_missing(text) & ("${" not in rule.replacement)
    return errors & ~(is_one_of(text, named) & is_replaced)


def concatenate(table: Table, name: str, rule: TransformRule, title: str, context: Context, report: Report) -> Column:
    """The column with the rule's fields joined, in each row that says anything about one of them."""
    sources = [input_column(table, part, name, context) for part in rule.fields]
    parts = [_without_errors_that_mean_empty(table[source], context) for source in sources]
    stated = any_of(~part.is_kind(Kind.ABSENT) for part in parts)
    column = table.columns.get(name) or Column.absent(table.height)
    column = column.overlay(stated, _joined(parts, rule.separator))
    # The other parts alone would pass for the whole text.
    column = column.put(any_of(part.is_kind(Kind.REFUSED) for part in parts), None, Kind.REFUSED)
    for part in reversed(parts):
        column = column.put(is_sheet_error(part.text), part.text, Kind.RAW)

    target = context.attributes.live(name)
    if target and target.type in LIST_TYPES:
        return column
    for source, part in zip(sources, parts, strict=True):
        if part.is_kind(Kind.LIST).any() and not OperandReader(table, context).expects_list(source):
            several = part.text.str.contains(MEMBER_SEPARATOR, literal=True).fill_null(False)
            message = (
                f"{title} cannot use {quote(part.header or source)}, which holds a list. "
                "Keep one value, or join them in an expression with .join(', ')."
            )
            report.add_rows(RULE_FAILED, table.rows.filter(several), message, column=column.header or name, name=name)
            column = column.put(several, None, Kind.REFUSED)
    return column


def _without_errors_that_mean_empty(part: Column, context: Context) -> Column:
    errors = is_sheet_error(part.text)
    return part.overlay(errors, context.values.without_placeholders(part)) if errors.any() else part


def _joined(parts: Sequence[Column], separator: str) -> Column:
    text = pl.select(pl.concat_str([pl.lit(part.shown()) for part in parts], separator=separator, ignore_nulls=True))
    joined = Column.of(text.to_series().replace("", None))
    # A number that has been read once must not be read again in the file's notation.
    was_read = any_of(part.is_kind(Kind.CANONICAL, Kind.TYPED, Kind.NUMBER) for part in parts)
    return joined.put(was_read, joined.text, Kind.CANONICAL)


def require_quick(pattern: str, text: pl.Series, title: str, name: str, limits: Limits) -> None:
    """Raises StopLoad if the pattern needs longer than an expression may take, for each MiB of long cells.

    A pattern such as `.*x|y` searches to the cell's end for every match, and Polars cannot be interrupted.
    So long cells are first tried in a child process, which a timer ends.
    """
    long = text.filter(text.str.len_bytes() > _SHORT_CELL_BYTES)
    cells = [member for cell in long for member in {cell, *cell.split(MEMBER_SEPARATOR)}]
    sizes = [len(cell.encode()) for cell in cells]
    if sum(size**2 for size in sizes) < _HARMLESS_PAIRS:
        return
    request = json.dumps([cells, pattern, limits.expression_seconds * max(1, sum(sizes) / MIB)])
    trial = subprocess.run([sys.executable, "-P", "-c", _TRIAL], input=request.encode(), check=False)
    if trial.returncode == -signal.SIGPROF:
        message = (
            f"{title} passed the time limit of {limits.expression_seconds} s on the long cells of {quote(name)}. "
            "Take .* out of its pattern, or put a truncate rule before it."
        )
        raise StopLoad(EXPRESSION_TIME_LIMIT, message, column=name)
    trial.check_returncode()
