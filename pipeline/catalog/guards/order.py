"""The guard against an older file overwriting a newer one."""

from collections.abc import Iterator

from pipeline.catalog.guards.base import Guard, Hold


class NewerFileGuard(Guard):
    """Holds a file if its loader has since loaded a newer one about the same products."""

    key = "newerFile"
    title = "A newer file has been loaded"

    def holds(self) -> Iterator[Hold]:
        # An assortment's file also speaks of the members that it lacks.
        ids = None if self.context.config.loads_assortments else self.load.ids
        if newer := self.load.history.newer_file(ids):
            yield self.against(newer)

    @classmethod
    def against(cls, newer: str) -> Hold:
        """The hold, given the newer file in words."""
        return Hold(
            guard=cls.key,
            title=cls.title,
            finding=f"{newer} came after this file, and is in the catalog already.",
            advice="Approving puts this file's older values over it. Discard this load to keep the newer ones.",
        )
