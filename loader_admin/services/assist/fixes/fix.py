"""A fix, and the load that it is for. Fixes go by today's rules, which may differ from those that the load ran with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.assist.inbox import findings_in
from loader_admin.services.assist.live_feeds import rules_for
from loader_admin.services.processes.stored import results_of
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.context.context import Context
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.source import Source
from pipeline.results.reader import Results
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
    title: str  # in the imperative. Without questions, it is the button.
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

    @property
    def adapter_role(self) -> Role:
        """Who may save an adapter's rule. Without an adapter, a rule changes the loader itself."""
        return Role.OPERATOR if self.rules.adapter else Role.ADMIN

    def source_role(self, setting: str) -> Role:
        """Who may change a source setting. It is changed where it stands, and the loader's wins over its adapter's."""
        return Role.ADMIN if getattr(self.rules.config.source, setting) else self.adapter_role

    def source_fix(self, title: str, effect: str, question: Question) -> Fix:
        """The fix whose one answer becomes the source setting that the question's key names."""

        def save(answers: Answers) -> None:
            self.save_source(Source.parse({question.key: answers[question.key].choice}))

        return Fix(question.key, title, effect, self.adapter_role, save, [question])

    def save_settings(self, **settings: object) -> None:
        config = self.read_rules().config
        change_config(self.config, LoaderDefinition.parse(config.model_copy(update=settings).dump()), self.user)

    def save_source(self, settings: Source) -> None:
        rules = with_adapter(self.read_rules())
        if any(getattr(rules.config.source, setting) for setting in settings.model_fields_set):
            self.save_settings(source=settings.over(rules.config.source))
        else:
            changed = rules.rules.model_copy(update={"source": settings.over(rules.rules.source)})
            change_adapter(self.config, rules.rules, changed, self.user)
