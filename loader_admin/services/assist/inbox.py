"""An adapter's inbox. It is worked out from the rules of the moment, so only decisions are stored."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from threading import Lock

from cachetools import LRUCache, cached
from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.access import Role, has_role
from loader_admin.infra.errors import Refused
from loader_admin.services.assist import live_feeds
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.rules import adapters
from loader_admin.services.rules.loaders import definition_of
from loader_admin.services.rules.lookups import LOOKUPS
from loader_admin.services.rules.schema import current_schema, save_option_set
from loader_admin.services.rules.schema.editing import editing
from pipeline.context.context import Context
from pipeline.core.names import quote
from pipeline.core.table import Scalar
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import OptionDefinition, OptionSetDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.lookup import LookupDefinition, typed_value
from pipeline.definitions.schema import Schema
from pipeline.engine.feed_rows import FeedRows
from pipeline.suggest.inbox.decisions import Action, DecidedAdapter, Decision, UnfitDecision
from pipeline.suggest.inbox.items import Item, MissingRow, RefusedValue, ranked
from pipeline.suggest.inbox.survey import InboxFindings, survey
from pipeline.values.choices import OptionIndex, new_options

_SURVEYS_KEPT = 16


@dataclass(frozen=True)
class Inbox:
    """An adapter's open questions, from one feed or several."""

    findings: dict[models.Feed, InboxFindings]
    items: list[Item]

    @property
    def is_cut_short(self) -> bool:
        return any(found.is_cut_short for found in self.findings.values())

    @property
    def obstacles(self) -> list[tuple[models.Feed, str]]:
        return [(feed, found.obstacle) for feed, found in self.findings.items() if found.obstacle]


def inbox_of(adapter: models.Adapter, feed: models.Feed | None = None) -> Inbox:
    """The inbox for one feed, or else for the latest of each loader and the latest uploaded to the adapter alone."""
    users = adapters.configs_using(adapter)
    latest = (adapters.feeds_of(adapter).filter(config=config).first() for config in [*users, None])
    loaders = [definition_of(config) for config in users]
    findings = {
        one: findings_in(one, live_feeds.rules_for(one), loaders) for one in ([feed] if feed else latest) if one
    }
    return Inbox(findings, ranked(item for found in findings.values() for item in found.items))


def findings_in(feed: models.Feed, context: Context, loaders: list[LoaderDefinition]) -> InboxFindings:
    """The open questions in one feed. `loaders` are all those that share the adapter of `context`."""
    try:
        return _cached_survey(rows_of(feed, context), replace(context), loaders)
    except Refused as refusal:
        return InboxFindings(obstacle=str(refusal))


def _survey_key(rows: FeedRows, context: Context, loaders: list[LoaderDefinition]) -> Hashable:
    """Equal for the same rows under the same rules."""
    definitions = (context.config, context.rules, context.schema, *loaders)
    return rows, repr([context.feed_mappings, context.memory.facts, *(each.dump() for each in definitions)])


_cached_survey = cached(LRUCache(_SURVEYS_KEPT), _survey_key, Lock())(survey)


@editing()
def decide(adapter: models.Adapter, decisions: Iterable[Decision], user: User | None = None) -> None:
    """Saves all the decisions, or raises `Invalid` with a problem at the id of each item that does not fit."""
    adapter.refresh_from_db()  # under the lock, so that what someone else has just decided stays
    adapters.ADAPTERS.save(carry_out(adapters.definition_of(adapter), decisions, user), user, adapter)


@editing()
def carry_out(adapter: AdapterDefinition, decisions: Iterable[Decision], user: User | None) -> AdapterDefinition:
    """Saves new options and lookups' rows, and returns the adapter with the other decisions as its rules."""
    schema = current_schema()
    draft = DecidedAdapter(adapter, schema)
    approved: dict[str, list[OptionDefinition]] = {}
    rows: dict[str, dict[str, Scalar]] = {}
    problems = []
    for decision in decisions:
        item = decision.item
        try:
            if decision.action == Action.APPROVE and isinstance(item, RefusedValue) and item.prop.option_set:
                _approve(item, schema, approved.setdefault(item.prop.option_set, []), user)
            elif decision.action == Action.MAP and isinstance(item, MissingRow):
                rows.setdefault(item.lookup, {})[item.text] = typed_value(decision.target)
            else:
                draft.take(decision)
        except (UnfitDecision, Invalid, ValueError) as refusal:
            problems.append(Problem((item.id,), str(refusal)))
    if problems:
        raise Invalid(*problems)
    for slug, options in approved.items():
        save_option_set(OptionSetDefinition(slug=slug, options=options))
    for lookup in filter(None, map(schema.lookup, rows)):
        LOOKUPS.save(LookupDefinition.parse(lookup.dump() | {"rows": lookup.rows | rows[lookup.name]}), user)
    return draft.adapter()


def _approve(value: RefusedValue, schema: Schema, approved: list[OptionDefinition], user: User | None) -> None:
    """Adds a value to the `approved` options. An archived option of that name is restored, for an administrator."""
    options = [*schema.options(value.prop), *approved]
    index = OptionIndex(options)
    known = index.find(value.text)
    if index.is_ambiguous(value.text):
        raise UnfitDecision(f"This would be a further option of that name.{index.why_unknown(value.text)}")
    if known is None:
        approved += new_options(options, [value.text])
    elif known.archived and user and not has_role(user, Role.ADMIN):
        raise UnfitDecision(f"{quote(known.title)} is archived, and only an administrator can restore it.")
    elif known.key not in (option.key for option in approved):
        approved.append(OptionDefinition.parse(known.dump() | {"archived": False}))
