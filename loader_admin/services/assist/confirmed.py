"""What this installation has said that headers mean, from which the next file's proposals learn."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from loader_admin import models
from pipeline.suggest.headers import Confirmed
from pipeline.suggest.lexicon import plain
from pipeline.suggest.proposals.words import is_unnamed


def confirmed_mappings() -> Confirmed:
    """By each header, its targets in all saved rules. Of two that are as frequent, the newer comes first."""
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    for header, target in _mappings():
        if target and not is_unnamed(header):
            targets[plain(header)][target] += 1
    return {header: [target for target, _ in counts.most_common()] for header, counts in targets.items() if header}


def _mappings() -> Iterator[tuple[str, str]]:
    for adapter in models.Adapter.objects.order_by("-pk").values_list("stored", flat=True):
        yield from adapter.get("columnMappings", {}).items()
    for loader in models.LoaderConfig.objects.order_by("-pk").values_list("stored", flat=True):
        yield from ((header, target) for target, header in loader.get("federatedMappings", {}).items())
    for mappings in models.Feed.objects.filter(versions__number=1).values_list("column_mappings", flat=True):
        yield from mappings.items()
