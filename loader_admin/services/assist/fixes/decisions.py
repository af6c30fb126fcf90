"""The fixes that are decisions on the inbox's items: values, columns, the date order and the decimal mark."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl
from django.template.defaultfilters import pluralize

from loader_admin.infra.access import Role, has_role
from loader_admin.services.assist.fixes.fix import TYPED, UNCHOSEN, Answers, Fix, FixableLoad, FixAnswer, Question
from loader_admin.services.assist.fixes.settings import RENAME_KINDS
from loader_admin.services.assist.inbox import carry_out
from loader_admin.services.rules.supplier_rules import change_adapter, with_adapter
from pipeline.context.mapping import new_names
from pipeline.core.codes import LOOKUP_MISSING, UNKNOWN_COLUMN, UNKNOWN_OPTION
from pipeline.core.listed_columns import columns_in
from pipeline.core.names import listing, quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.results.issue_list import IssueGroup
from pipeline.suggest.inbox.decisions import Action, Decision
from pipeline.suggest.inbox.items import SETTLED_KINDS, Item, MissingRow, OpenSetting, RefusedValue, UnmappedColumn

MOST_ASKED = 12
# A long option set, repeated for every value, would make the page heavy: its options are typed instead.
_MOST_CHOICES = 300
_LEAVE = {"": "Leave it for now"}
_SETTING_TITLES = {"dateOrder": "Set the date order", "decimalSeparator": "Set the decimal mark"}


def decision_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    if group.kind == UNKNOWN_COLUMN:
        yield from _column_fixes(load, group)
    elif group.kind == LOOKUP_MISSING:
        yield from _lookup_fixes(load, group)
    elif group.kind in SETTLED_KINDS and group.column:
        yield from _setting_fixes(load, group)
        yield from _value_fixes(load, group, group.column)


def _lookup_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    for lookup in sorted({remedy.value or "" for remedy in group.remedies(load.results)}):
        keys = [item for item in load.open_items if isinstance(item, MissingRow) and item.lookup == lookup]
        questions = [
            Question(
                key=key.id,
                label=quote(key.text),
                note=f"{key.rows:,} row{pluralize(key.rows)}",
                choices=_LEAVE | {TYPED: "Give it the value…"},
                text_label=f"The value for {quote(key.text)}",
            )
            for key in keys[:MOST_ASKED]
        ]
        if keys:
            yield Fix(
                key=f"lookup-{keys[0].id}",
                title=f"Add rows to the lookup {quote(lookup)}",
                effect="They hold for every supplier.",
                role=Role.OPERATOR,
                save=partial(_decide, load, keys),
                questions=questions,
                unlisted=len(keys[MOST_ASKED:]),
            )


def _setting_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    settings = {remedy.setting for remedy in group.remedies(load.results)}
    for item in load.open_items:
        if isinstance(item, OpenSetting) and item.text in settings:
            choices = UNCHOSEN | _mappings(item, "{}")
            yield Fix(
                key=item.text,
                title=_SETTING_TITLES[item.text],
                effect="It holds for every column of this supplier’s files.",
                role=load.adapter_role,
                save=partial(_decide, load, [item]),
                questions=[Question(key=item.id, label=f"Read {_samples(item)}", choices=choices)],
            )


def _value_fixes(load: FixableLoad, group: IssueGroup, header: str) -> Iterator[Fix]:
    """Asks about a column's values that are no option, or that cannot be read, as the group's kind says."""
    name = new_names([header], load.adapted_rules).get(header)
    # Rules may have made several columns of this one, as by splitting it.
    names = {name, *(made for frame in group.issues(load.results).frames() for made in frame["name"].unique())}
    are_options = group.kind == UNKNOWN_OPTION
    values = [
        item
        for item in load.open_items
        if isinstance(item, RefusedValue) and item.name in names and (item.fault is None) == are_options
    ]
    if not values:
        return
    can_map = has_role(load.user, load.adapter_role)
    effect = "Your answers hold for every later file."
    if can_map and load.rules.config.empty_cells == "clear":
        effect += " A value that is read as empty clears the stored one."
    yield Fix(
        key=f"{'options' if are_options else 'values'}-{name}",
        title="Approve these values" if are_options else "Say how these values are read",
        effect=effect,
        makes_adapter=can_map and not load.rules.adapter,
        role=Role.OPERATOR if are_options else load.adapter_role,
        save=partial(_decide, load, values),
        questions=[_value_question(value, can_map) for value in values[:MOST_ASKED]],
        unlisted=len(values[MOST_ASKED:]),
    )


def _value_question(value: RefusedValue, can_map: bool) -> Question:
    choices: dict[str, str] = {Action.APPROVE: "Approve as a new option"} if value.fault is None else {}
    if can_map:
        is_listed = 0 < len(value.choices) <= _MOST_CHOICES
        choices |= {Action.KEEP: "Leave the stored value"} if value.can_be_left else {}
        choices[Action.IGNORE] = "Read as empty"
        choices |= _mappings(value, "Read as {}") if is_listed else {TYPED: "Read as…"}
    hint = f". Perhaps {quote(value.choices[value.suggestion])}?" if value.suggestion else ""
    proposal = _harmless_answer(value)
    return Question(
        key=value.id,
        label=quote(value.text),
        note=f"{value.rows:,} row{pluralize(value.rows)}{hint}",
        choices=_LEAVE | choices,
        proposal=proposal if proposal in choices else "",
        text_label=f"Read {quote(value.text)} as",
    )


def _harmless_answer(value: RefusedValue) -> str:
    """The answer to propose. Never one that clears or replaces data: that is for a person to choose."""
    if value.fault is None:
        return "" if value.suggestion else Action.APPROVE
    # A value with a digit, or where a yes or no belongs, most likely says something that must not be passed over.
    is_placeholder = not value.choices and not any(map(str.isdigit, value.text))
    return Action.KEEP if is_placeholder or is_sheet_error(pl.Series([value.text]))[0] else ""


def _column_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    headers = columns_in(group.issues(load.results).frames())
    if any(other.kind in RENAME_KINDS for other in load.groups):
        headers -= {lost.proposal for lost in load.lost_headers}  # the fix for renamed headers asks about these
    columns = [item for item in load.open_items if isinstance(item, UnmappedColumn) and item.text in headers]
    if columns:
        yield Fix(
            key="columns",
            title="Map or ignore these columns",
            effect="Your answers hold for every later file.",
            makes_adapter=not load.rules.adapter,
            role=load.adapter_role,
            save=partial(_decide, load, columns),
            questions=list(map(_column_question, columns[:MOST_ASKED])),
            unlisted=len(columns[MOST_ASKED:]),
        )


def _column_question(column: UnmappedColumn) -> Question:
    taken = {f"{Action.MAP}:{slug}" for slug in column.taken}
    free = {choice: title for choice, title in _mappings(column, "Store as {}").items() if choice not in taken}
    return Question(
        key=column.id,
        label=quote(column.text),
        note=f"Holds {_samples(column)}" if column.samples else "Empty",
        choices=_LEAVE | {Action.IGNORE: "Ignore this column"} | free,
        proposal=f"{Action.MAP}:{column.suggestion}" if column.suggestion else Action.IGNORE,
    )


def _mappings(item: Item, wording: str) -> dict[str, str]:
    return {f"{Action.MAP}:{target}": wording.format(title) for target, title in item.choices.items()}


def _samples(item: Item) -> str:
    return listing(list(map(quote, item.samples)))


def _decide(load: FixableLoad, items: Sequence[Item], answers: Answers) -> None:
    open_items = [item for item in items if not (isinstance(item, UnmappedColumn) and item.text in load.renamed_to)]
    decisions = [_decision(item, answers[item.id]) for item in open_items if item.id in answers]
    if not decisions:
        return
    before = with_adapter(load.read_rules()).rules
    change_adapter(load.config, before, carry_out(before, decisions, load.user), load.user)


def _decision(item: Item, answer: FixAnswer) -> Decision:
    if answer.choice == TYPED:
        return Decision(item, Action.MAP, answer.text)
    action, _, target = answer.choice.partition(":")
    return Decision(item, Action(action), target)
