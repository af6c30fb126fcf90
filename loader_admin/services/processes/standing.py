"""Whether a comparison, which holds no lock, still stands."""

from dataclasses import dataclass
from typing import Any, Self

from loader_admin.models import CatalogRevision, LoaderProcess
from loader_admin.services.catalog.reads import CatalogReads
from loader_admin.services.processes.earlier import StoredHistory
from loader_admin.services.processes.stored import changes_of
from loader_admin.services.rules.loaders import loader_names, stored_priorities
from loader_admin.services.rules.schema import current_schema
from pipeline.definitions.schema import Schema

_COMMITS = LoaderProcess.objects.exclude(commit_number=None).order_by("-commit_number")


@dataclass(frozen=True)
class CatalogState:
    """All that a comparison and its guards read, or a number that stands for it."""

    revision: int
    last_commit: int
    schema: Schema
    loader_names: dict[int, str]
    priorities: dict[int, dict[str, Any]]

    @classmethod
    def read(cls) -> Self:
        # In one query, so that no commit falls between the two.
        numbers = CatalogRevision.objects.annotate(last=_COMMITS.values("commit_number")[:1])
        revision, last_commit = numbers.values_list("number", "last").first() or (0, 0)
        return cls(revision, last_commit or 0, current_schema(), loader_names(), stored_priorities())

    def still_stands(self) -> bool:
        return self == self.read()

    def commits_until(self, later: Self) -> list[LoaderProcess] | None:
        """The processes that were applied in between. None if anything else has changed as well."""
        has_only_commits = later.revision - self.revision == later.last_commit - self.last_commit
        rules, later_rules = ((state.schema, state.loader_names, state.priorities) for state in (self, later))
        if not has_only_commits or rules != later_rules:
            return None
        between = _COMMITS.filter(commit_number__gt=self.last_commit, commit_number__lte=later.last_commit)
        return list(between.only("config", "changes"))


@dataclass
class Footing:
    """What one comparison rests on. Without `reads` that is the whole catalog."""

    state: CatalogState
    history: StoredHistory
    reads: CatalogReads | None

    def still_stands(self) -> bool:
        """Whether comparing again would give the same. Commits that are found harmless are not looked at again."""
        now = CatalogState.read()
        if now == self.state:
            return True
        commits = self.state.commits_until(now)
        if commits is None or any(map(self._is_shaken_by, commits)) or not self.history.others_remember_the_same():
            return False
        self.state = now
        return True

    def _is_shaken_by(self, commit: LoaderProcess) -> bool:
        if self.reads is None or commit.config_id == self.history.loader_id:
            return True
        try:
            changes = changes_of(commit)
            return changes is None or self.reads.are_touched_by(changes)
        except FileNotFoundError:  # pruned just now
            return True
