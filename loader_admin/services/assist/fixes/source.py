"""The fixes that change how a file is read: each source setting that an issue names as its remedy."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic.alias_generators import to_snake

from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import on_disk
from loader_admin.services.assist.fixes.fix import TYPED, UNCHOSEN, Answers, Fix, FixableLoad, Question
from loader_admin.services.assist.guided.files import first_rows
from pipeline.core.codes import MISSING_HEADER_ROW, MISSING_MEMBER, MISSING_SHEET, SEVERAL_MEMBERS, SEVERAL_SHEETS
from pipeline.core.issues import Remedy, StopLoad
from pipeline.core.names import fold, listing, nearest, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.source import Source
from pipeline.formats.archives.members import data_files
from pipeline.formats.reading import Peek
from pipeline.results.issue_list import IssueGroup
from pipeline.suggest.dropped.matching import columns_of

_FOR_LATER_FILES = "It holds for every later file."
_EVERY_SHEET = "*"
_LEFT_OUT = "left out"
_MOST_MEMBERS = 100
_CELLS_SHOWN = 4
_LEAST_LIKENESS = 60
# The setting that mends each of these, where the issue names none.
_BY_KIND = {
    SEVERAL_SHEETS: "sheet",
    MISSING_SHEET: "sheet",
    MISSING_HEADER_ROW: "headerRow",
    SEVERAL_MEMBERS: "member",
    MISSING_MEMBER: "member",
}
# These are asked as the inbox and the holds ask them.
_ASKED_ELSEWHERE = ("dateOrder", "decimalSeparator", "units", "exchangeRates", "currency", "emptyValues")


def source_fixes(load: FixableLoad, group: IssueGroup) -> Iterator[Fix]:
    remedies = sorted(group.remedies(load.results), key=str)
    if not remedies and group.kind in _BY_KIND:
        remedies = [Remedy(_BY_KIND[group.kind])]
    for remedy in remedies:
        if remedy.setting not in _ASKED_ELSEWHERE and to_snake(remedy.setting) in Source.model_fields:
            yield from _OFFERS.get(remedy.setting, _any_setting)(load, group, remedy)


def _any_setting(load: FixableLoad, group: IssueGroup, remedy: Remedy) -> Iterator[Fix]:
    """The remedy's value, unless that is set already. Without one, a text box."""
    setting = remedy.setting
    if remedy.value is None:
        question = Question(key=setting, label=f"The source setting {setting}", choices={TYPED: ""}, proposal=TYPED)
        yield load.source_fix("Change how the file is read", _FOR_LATER_FILES, question)
        return
    value = _value_of(remedy)
    with suppress(Invalid):
        if Source.parse({setting: value}).over(load.rules.source) != load.rules.source.over(Source()):
            shown = listing(list(map(quote, value))) if isinstance(value, list) else quote(value)
            yield Fix(
                key=f"{setting}-{remedy.value}",
                title=_TITLES.get(setting, f"Set {setting} to {{}}").format(shown),
                effect=_FOR_LATER_FILES,
                role=load.source_role(setting),
                save=partial(_save, load, setting, value),
            )


def _value_of(remedy: Remedy) -> Any:
    """A list is written as JSON."""
    with suppress(ValueError):
        if isinstance(value := json.loads(remedy.value or ""), list):
            return value
    return remedy.value


def _save(load: FixableLoad, setting: str, value: Any, answers: Answers) -> None:
    load.save_source({setting: value})


def _top(load: FixableLoad, *without: str) -> Peek | None:
    """The top of the file, as it is read without some of its settings."""
    settings = {key: value for key, value in load.rules.source.dump().items() if key not in without}
    with suppress(Refused):
        return first_rows(load.feed, Source.parse(settings))
    return None


def _header_row(load: FixableLoad, group: IssueGroup, remedy: Remedy) -> Iterator[Fix]:
    now = load.rules.source.header_row
    top = _top(load, "headerRow", "fillDown", "headings")
    choices = {"0": "No row: the file has no header"} if remedy.value == "0" else {}
    for row, cells in top.grid if top else []:
        if filled := [cell for cell in cells if cell]:
            choices[str(row)] = f"Row {row}: {listing(list(map(quote, filled)), _CELLS_SHOWN)}"
    choices.pop(str(now), None)
    if choices and str(now) != remedy.value:
        question = Question(key="headerRow", label="The header is in", choices=UNCHOSEN | choices)
        yield load.source_fix("Say where the header is", _FOR_LATER_FILES, question)


def _sheet(load: FixableLoad, group: IssueGroup, remedy: Remedy) -> Iterator[Fix]:
    top = _top(load, "sheet", "headerRow", "fillDown", "headings")
    sheets = top.sheets if top else []
    named = _names_in(load, "sheet")
    if not named and len(sheets) > 1:
        choices = {_EVERY_SHEET: "All that have the id column"} if remedy.value == _EVERY_SHEET else {}
        choices |= {sheet: sheet for sheet in sheets}
        question = Question(key="sheet", label="Read the sheet", choices=UNCHOSEN | choices)
        yield load.source_fix("Choose the sheet", _FOR_LATER_FILES, question)
    places = [str(place) for place in range(1, len(sheets) + 1)]
    lost = [name for name in named if fold(name) not in map(fold, [*sheets, *places, _EVERY_SHEET])]
    yield from _renamed(load, "sheet", "Map a renamed sheet", lost, sheets)


def _member(load: FixableLoad, group: IssueGroup, remedy: Remedy) -> Iterator[Fix]:
    names: list[str] = []
    with suppress(StopLoad, FileNotFoundError), on_disk(load.feed.file.name) as path:
        names = data_files(path, load.feed.filename)
    now = load.rules.source.member
    if not names or now in names:
        return
    alike = nearest(now, names, _LEAST_LIKENESS) if now and group.kind == MISSING_MEMBER else None
    question = Question(
        key="member",
        label="Read the file",
        choices=UNCHOSEN | {name: name for name in names[:_MOST_MEMBERS]} | {TYPED: "Whichever fits a pattern…"},
        proposal=alike or "",
        text_label="Its name, with * for what changes",
    )
    yield load.source_fix("Choose the file in the archive", _FOR_LATER_FILES, question)


def _fill_down(load: FixableLoad, group: IssueGroup, remedy: Remedy) -> Iterator[Fix]:
    if remedy.value:
        yield from _any_setting(load, group, remedy)
    elif top := _top(load, "fillDown"):
        missing = {issue["column"] for issue in group.issues(load.results)[0 : group.count]}
        lost = [name for name in _names_in(load, "fillDown") if name in missing]
        yield from _renamed(load, "fillDown", "Map a renamed column to fill down", lost, list(columns_of(top)))


def _names_in(load: FixableLoad, setting: str) -> list[str]:
    named = load.rules.source.dump().get(setting) or []
    return [named] if isinstance(named, str) else list(named)


def _renamed(load: FixableLoad, setting: str, title: str, lost: list[str], present: list[str]) -> Iterator[Fix]:
    """Asks what has become of the names in a setting that the file lacks."""
    named = _names_in(load, setting)
    is_list = not isinstance(load.rules.source.dump().get(setting), str)
    free = [name for name in present if fold(name) not in map(fold, named)]
    questions = [_successor(name, free, may_be_left_out=is_list) for name in lost]

    def save(answers: Answers) -> None:
        kept = list(dict.fromkeys(filter(None, (_chosen(answers, name) for name in named))))
        load.save_source({setting: (kept or None) if is_list else kept[0]})

    if questions and present and (free or is_list):
        effect = "Later files must have the new name."
        yield Fix(f"renamed-{setting}", title, effect, load.source_role(setting), save, questions)


def _successor(name: str, free: list[str], may_be_left_out: bool) -> Question:
    """Asks what has become of a name that the file lacks."""
    choices = {f"is:{other}": other for other in free} | ({_LEFT_OUT: "Gone: leave it out"} if may_be_left_out else {})
    alike = nearest(name, free, _LEAST_LIKENESS) or (free[0] if len(free) == 1 and not may_be_left_out else None)
    return Question(
        key=name, label=f"{quote(name)} is now", choices=UNCHOSEN | choices, proposal=f"is:{alike}" if alike else ""
    )


def _chosen(answers: Answers, name: str) -> str | None:
    """The name that takes this one's place, or None if it is left out."""
    choice = answers[name].choice if name in answers else f"is:{name}"
    return None if choice == _LEFT_OUT else choice.removeprefix("is:")


_TITLES = {
    "headings": "Store the heading above each row in a column {}",
    "fillDown": "Repeat {} from the row above, where they are empty",
}
_OFFERS: dict[str, Callable[[FixableLoad, IssueGroup, Remedy], Iterator[Fix]]] = {
    "member": _member,
    "sheet": _sheet,
    "headerRow": _header_row,
    "fillDown": _fill_down,
}
