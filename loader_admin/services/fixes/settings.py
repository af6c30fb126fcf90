"""The fixes that are one setting: for repeated ids, rows with errors, bare numbers and a changed notation."""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

from loader_admin.access import Role
from loader_admin.services.fixes.base import Answers, Fix, Load, Question
from loader_admin.services.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.codes.catalog import DUPLICATE_ID
from pipeline.codes.loading import UNREADABLE_VALUE
from pipeline.codes.values import UNIT_ASSUMED
from pipeline.config.adapter import Adapter
from pipeline.config.loader import LoaderConfig
from pipeline.config.source import Source
from pipeline.inbox.items import SETTLED_KINDS
from pipeline.names import fold, quote
from pipeline.results.issue_list import IssueGroup
from pipeline.values.units import UNITS, symbols_of

_REPEATS = {"first": "Use the first row", "last": "Use the last row", "merge": "Merge the rows"}
# How an issue names the setting, what else each of its values could be, and what it is about.
_NOTATIONS = {
    "decimal_separator": (
        "change the decimal mark",
        {",": (".", "a decimal point"), ".": (",", "a decimal comma")},
        "numbers",
    ),
    "date_order": (
        "change the date order",
        {"DMY": ("MDY", "the month first"), "MDY": ("DMY", "the day first")},
        "dates",
    ),
}
Sourced = TypeVar("Sourced", Adapter, LoaderConfig)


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


def notation_fixes(load: Load, group: IssueGroup) -> Iterator[Fix]:
    """For cells that contradict a setting, as when a supplier changes to another country's notation."""
    for field, (mention, others, things) in _NOTATIONS.items():
        other = others.get(getattr(load.rules.source, field))
        if other and group.kind in SETTLED_KINDS and group.mentions(load.results, mention):
            value, words = other
            yield Fix(
                key=f"other-{field}",
                title=f"Read all {things} with {words}",
                effect=f"If the whole file is written so, other {things} in it have been misread without a warning.",
                role=Role.ADMIN if getattr(load.rules.config.source, field) else load.adapter_role,
                save=partial(_save_notation, load, {field: value}),
            )


def _save_notation(load: Load, setting: dict[str, str], answers: Answers) -> None:
    rules = load.read_rules()
    if any(getattr(rules.config.source, field) for field in setting):
        change_config(load.config, _with_source(rules.config, setting), load.user)
    else:
        change_adapter(load.config, rules.rules, _with_source(rules.rules, setting), load.user)


def _with_source(definition: Sourced, setting: dict[str, str]) -> Sourced:
    return definition.model_copy(update={"source": definition.source.model_copy(update=setting)})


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
