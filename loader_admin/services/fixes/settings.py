"""The fixes that are one setting: for repeated ids, for rows with errors, and the unit of bare numbers."""

from collections.abc import Iterator
from functools import partial

from loader_admin.access import Role
from loader_admin.services.fixes.base import Answers, Fix, Load, Question
from loader_admin.services.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.codes.catalog import DUPLICATE_ID
from pipeline.codes.loading import UNREADABLE_VALUE
from pipeline.codes.values import UNIT_ASSUMED
from pipeline.config.source import Source
from pipeline.names import fold, quote
from pipeline.results.issue_list import IssueGroup
from pipeline.values.units import UNITS, symbols_of

_REPEATS = {"first": "Use the first row", "last": "Use the last row", "merge": "Merge the rows"}


def repeat_fixes(load: Load, group: IssueGroup) -> Iterator[Fix]:
    setting = load.rules.config.duplicates
    if group.kind == DUPLICATE_ID and setting in ("error", "merge"):
        choices = {"": "Choose…"} | {key: title for key, title in _REPEATS.items() if key != setting}
        yield Fix(
            key="duplicates",
            title="Choose what to do with repeated ids",
            effect="It holds for every later file. Merging only joins lists and fills empty cells.",
            role=Role.ADMIN,
            save=lambda answers: _set(load, duplicates=answers["repeats"].choice),
            questions=[Question(key="repeats", label="Where an id is on several rows", choices=choices)],
        )


def skip_fixes(load: Load, group: IssueGroup) -> Iterator[Fix]:
    setting = load.rules.config.on_row_error
    if group.kind.area and not group.general and setting == "stop":
        yield Fix(
            key="skip",
            title="Skip these rows",
            effect="From now on this loader leaves out every row with an error, and loads the rest.",
            role=Role.ADMIN,
            save=lambda _: _set(load, on_row_error="skip"),
        )
    if group.kind == UNREADABLE_VALUE and setting != "skipCell":
        yield Fix(
            key="skipCell",
            title="Skip only these cells",
            effect="From now on it leaves out an unreadable value, and skips a row only for another error.",
            role=Role.ADMIN,
            save=lambda _: _set(load, on_row_error="skipCell"),
        )


def _set(load: Load, **settings: str) -> None:
    change_config(load.config, load.read_rules().config.model_copy(update=settings), load.user)


def unit_fixes(load: Load, group: IssueGroup) -> Iterator[Fix]:
    if group.kind != UNIT_ASSUMED:
        return
    labels, stated = load.rules.vocabulary.labels(), set(map(fold, load.rules.source.units))
    questions = {
        issue["column"]: Question(
            key=fold(issue["column"]),
            label=f"The numbers in {quote(issue['column'])} are in",
            choices={"": "Choose…"} | {symbol: symbol for symbol in symbols_of(UNITS[prop.unit].family)},
        )
        for frame in group.issues(load.results).frames()
        for issue in frame.to_dicts()
        if (prop := labels.live(issue["name"])) and prop.unit and fold(issue["column"]) not in stated
    }
    if questions:
        yield Fix(
            key="units",
            title="Name the unit",
            effect="It holds for every later file. A value that names its own unit keeps it.",
            role=load.adapter_role,
            save=partial(_save_units, load, {question.key: header for header, question in questions.items()}),
            questions=list(questions.values()),
        )


def _save_units(load: Load, headers: dict[str, str], answers: Answers) -> None:
    before = with_adapter(load.read_rules()).rules
    units = Source(units={headers[key]: answer.choice for key, answer in answers.items()})
    change_adapter(load.config, before, before.model_copy(update={"source": units.over(before.source)}), load.user)
