"""The fixes that are one setting: for repeated ids, errors, currencies, notations and renamed headers."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from loader_admin.infra.access import Role
from loader_admin.services.assist.dropped import save_renames
from loader_admin.services.assist.fixes.fix import UNCHOSEN, Answers, Fix, FixableLoad, Question
from pipeline.core.codes import (
    COLUMN_GONE,
    DUPLICATE_ID,
    MISSING_SOURCE,
    NO_SOURCE,
    REFUSED_CELL,
    UNREADABLE_VALUE,
)
from pipeline.core.currencies import are_one_currency, clearest
from pipeline.core.issues import Remedy
from pipeline.core.names import quote
from pipeline.results.issue_list import IssueGroup
from pipeline.suggest.inbox.items import SETTLED_KINDS
from pipeline.values.money import CurrencyRule

RENAMES = "renames"
RENAME_KINDS = (MISSING_SOURCE, NO_SOURCE, COLUMN_GONE)
_REPEATS = {"first": "Use the first row", "last": "Use the last row", "merge": "Merge the rows"}
# For each remedy: the field of the source settings, what it is about, and how that is then read.
_NOTATIONS = {
    Remedy("decimalSeparator", "."): ("decimal_separator", "numbers", "a decimal point"),
    Remedy("decimalSeparator", ","): ("decimal_separator", "numbers", "a decimal comma"),
    Remedy("dateOrder", "MDY"): ("date_order", "dates", "the month first"),
    Remedy("dateOrder", "DMY"): ("date_order", "dates", "the day first"),
}


def repeat_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    setting = load.rules.config.duplicates
    settling = {remedy.value for remedy in group.remedies(load.results)} if group.kind == DUPLICATE_ID else set()
    if settling and setting in ("error", "merge"):
        choices = UNCHOSEN | _REPEATS
        if "merge" not in settling or setting == "merge":
            del choices["merge"]
        yield Fix(
            key="duplicates",
            title="Choose what to do with repeated ids",
            effect="It holds for every later file. Merging only joins lists and fills empty cells.",
            role=Role.ADMIN,
            save=lambda answers: load.save_settings(duplicates=answers["repeats"].choice),
            questions=[Question(key="repeats", label="Where an id is on several rows", choices=choices)],
        )


def skip_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    """Offers to skip rows or cells, where that would leave something to load."""
    setting = load.rules.config.on_row_error
    if not group.kind.area or group.general or setting == "skipCell":
        return
    if any(other.kind.area and other.general for other in load.groups):
        return
    errors = load.errors
    rows = load.results.height(-1)
    failing = errors["row"].n_unique()
    still_failing = errors.filter(pl.col("code") != UNREADABLE_VALUE.code)["row"].n_unique()
    choices = {}
    if setting == "stop" and failing < rows:
        choices["skip"] = "Skip these rows"
    if still_failing < failing:
        choices["skipCell"] = "Skip only the unreadable cells"
    if choices and (setting == "stop" or group.kind == UNREADABLE_VALUE):
        unchanged = {"": "Stop the load, as now" if setting == "stop" else "Skip these rows, as now"}
        yield Fix(
            key="onRowError",
            title="Leave out what has errors",
            effect="It holds for every error in this loader’s files from now on.",
            role=Role.ADMIN,
            save=lambda answers: load.save_settings(on_row_error=answers["errors"].choice),
            questions=[Question(key="errors", label="Where rows have errors", choices=unchanged | choices)],
        )


def notation_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    """Offers the other notation where cells contradict the one that is set, as after a supplier's change."""
    if group.kind not in SETTLED_KINDS:
        return
    for remedy in _NOTATIONS.keys() & group.remedies(load.results):
        field, things, notation = _NOTATIONS[remedy]
        if getattr(load.rules.source, field) not in (None, remedy.value):
            yield Fix(
                key=f"{field}-{remedy.value}",
                title=f"Read all {things} with {notation}",
                effect=f"It holds for all the {things} in this supplier’s files.",
                role=load.source_role(remedy.setting),
                save=partial(_save_remedy, load, remedy),
            )


def _save_remedy(load: FixableLoad, remedy: Remedy, answers: Answers) -> None:
    load.save_source({remedy.setting: remedy.value})


def currency_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    """Asks which currency to keep of a column that has several, where nothing says so."""
    if group.kind not in (UNREADABLE_VALUE, REFUSED_CELL) or not group.column or load.rules.source.currency:
        return
    (issue,) = group.issues(load.results)[0:1]
    prop = load.rules.vocabulary.labels().live(issue["name"])
    money = CurrencyRule(cells=load.results.evidence.get(group.column, {}).get("amounts", {}))
    if prop is None or prop.currency or are_one_currency(money.seen):
        return
    choices = {currency: currency for currency in sorted({clearest([seen]) for seen in money.seen})}
    question = Question(
        key="currency", label="Keep the amounts in", choices=UNCHOSEN | choices, proposal=money.main or ""
    )
    effect = "It holds for every later file. A cell with no amount in it stays an error."
    yield load.source_fix("Keep one currency", effect, question)


def rename_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    if group.kind not in RENAME_KINDS:
        return
    questions = [
        Question(
            key=lost.header,
            label=f"{quote(lost.header)} is now",
            note=f"Proposed for {', '.join(lost.reasons)}" if lost.reasons else "",
            choices={"": "Not in this file"} | {header: header for header in lost.candidates},
            proposal=lost.proposal or "",
        )
        for lost in load.lost_headers
    ]

    def save(answers: Answers) -> None:
        load.config.refresh_from_db()
        save_renames(load.config, load.feed, {old: answer.choice for old, answer in answers.items()}, load.user)
        load.renamed_to |= {answer.choice for answer in answers.values()}

    if questions:
        yield Fix(
            key=RENAMES,
            title="Map a renamed header",
            effect="The old header keeps working.",
            role=load.adapter_role,
            save=save,
            questions=questions,
            makes_adapter=not load.rules.adapter,
        )
