"""A fix, and the load that it is for. Fixes go by today's rules, which may differ from those that the load ran with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl
from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.assist.dropped import DroppedFile, KnownLoaders
from loader_admin.services.assist.inbox import findings_in
from loader_admin.services.assist.live_feeds import rules_for
from loader_admin.services.processes.stored import results_of
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.context.context import Context
from pipeline.core.issues import ERROR, ISSUE_SCHEMA
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.source import Source
from pipeline.results.issue_list import IssueGroup, IssueList, issue_groups
from pipeline.results.reader import Results
from pipeline.suggest.dropped.renames import LostHeader
from pipeline.suggest.inbox.items import Item

# The choice that comes with a text of the user's own.
TYPED = "typed"
UNCHOSEN = {"": "Choose…"}


@dataclass(frozen=True, kw_only=True)
class Question:
    """One thing that a fix asks."""

    key: str
    label: str
    choices: dict[str, str]  # "" leaves it open. With TYPED alone, it is only a text box.
    proposal: str = ""
    note: str = ""
    text: str = ""  # proposed with TYPED
    text_label: str = ""  # of the text box, where it stands under a choice

    @property
    def is_text_only(self) -> bool:
        return list(self.choices) == [TYPED]


@dataclass(frozen=True)
class FixAnswer:
    """The answer to one question: a choice, and the text that was typed with it."""

    choice: str
    text: str = ""


Answers = Mapping[str, FixAnswer]


@dataclass(frozen=True)
class Fix:
    """A change of rules that is on offer. `save` raises `Refused`, or `Invalid` at the key of each unfit answer."""

    key: str
    title: str  # in the imperative. Without questions, it is a box to tick.
    effect: str
    role: Role
    save: Callable[[Answers], None]
    questions: list[Question] = field(default_factory=list)
    unlisted: int = 0  # further questions of its kind
    makes_adapter: bool = False


@dataclass
class FixableLoad:
    """A process with a loader and a file, as one user is to fix it."""

    process: models.LoaderProcess
    config: models.LoaderConfig
    feed: models.Feed
    user: User
    # The new headers that a fix has just mapped as renamed ones.
    renamed_to: set[str] = field(default_factory=set)

    def read_rules(self) -> Context:
        """The rules as they are saved right now, so that what someone else has just saved stays."""
        self.config.refresh_from_db()
        return rules_for(self.feed, loaders.definition_of(self.config))

    @cached_property
    def rules(self) -> Context:
        return self.read_rules()

    @cached_property
    def adapted_rules(self) -> Context:
        return with_adapter(self.rules)

    @cached_property
    def results(self) -> Results:
        return results_of(self.process)

    @cached_property
    def open_items(self) -> list[Item]:
        """The inbox's questions about this file."""
        adapter = adapters.adapter_of(self.config)
        sharing = adapters.configs_using(adapter) if adapter else [self.config]
        return findings_in(self.feed, self.adapted_rules, list(map(loaders.definition_of, sharing))).items

    @cached_property
    def lost_headers(self) -> list[LostHeader]:
        """The headers of the loader's last file that this one lacks, and that another could stand for."""
        known = KnownLoaders()
        return [
            lost for lost in DroppedFile(self.feed, known).lost_headers(known.all[self.config.pk]) if lost.candidates
        ]

    @cached_property
    def groups(self) -> list[IssueGroup]:
        return issue_groups(self.results)

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The `row` and `code` of each error."""
        frames = [ISSUE_SCHEMA.to_frame(), *IssueList(self.results, ERROR).frames()]
        return pl.concat(frame.select("row", "code") for frame in frames)

    @property
    def adapter_role(self) -> Role:
        """Who may save an adapter's rule. Without an adapter, a rule changes the loader itself."""
        return Role.OPERATOR if self.rules.adapter else Role.ADMIN

    def source_role(self, setting: str) -> Role:
        """Who may change a source setting. It is changed where it stands, and the loader's wins over its adapter's."""
        return Role.ADMIN if setting in self.rules.config.source.dump() else self.adapter_role

    def source_fix(self, title: str, effect: str, question: Question) -> Fix:
        """The fix whose one answer becomes the source setting that the question's key names."""

        def save(answers: Answers) -> None:
            answer = answers[question.key]
            if answer.choice == TYPED and not answer.text:
                raise Invalid.at("Fill in the box.", question.key)
            self.save_source({question.key: answer.text if answer.choice == TYPED else answer.choice})

        return Fix(question.key, title, effect, self.source_role(question.key), save, [question])

    def save_settings(self, **settings: object) -> None:
        config = self.read_rules().config
        change_config(self.config, LoaderDefinition.parse(config.model_copy(update=settings).dump()), self.user)

    def save_source(self, settings: Mapping[str, Any]) -> None:
        """Changes source settings, given as in a set-up file. None takes a setting away."""

        def changed(source: Source) -> Source:
            kept = {key: value for key, value in source.dump().items() if settings.get(key, value) is not None}
            return Source.parse(dict(settings)).over(Source.parse(kept))

        rules = with_adapter(self.read_rules())
        if settings.keys() & rules.config.source.dump().keys():
            self.save_settings(source=changed(rules.config.source))
        else:
            adapter = rules.rules.model_copy(update={"source": changed(rules.rules.source)})
            change_adapter(self.config, rules.rules, adapter, self.user)
