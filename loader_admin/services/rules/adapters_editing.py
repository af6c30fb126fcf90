"""Edits of adapters that must not replace another's work, such as a decision in the inbox."""

import json
import re
from typing import Any

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.rules.adapters import definition_of, save_adapter
from loader_admin.services.rules.loaders import copy_name
from loader_admin.services.rules.schema.editing import editing
from pipeline.definitions.adapter import KEEP_WORDS, AdapterDefinition

_ABSENT = object()


class ChangedMeanwhile(Exception):
    """Holds the `latest` definition, the `parts` that changed, and the edit `merged` with those changes."""

    def __init__(self, began: dict[str, Any], edit: dict[str, Any], latest: dict[str, Any]) -> None:
        super().__init__()
        self.latest = latest
        changed = (key for key in began | latest if not _same(began.get(key), latest.get(key)))
        self.parts = [re.sub("(?=[A-Z])", " ", key).lower() for key in changed]
        self.merged = _merge(*({"keepWords": KEEP_WORDS} | side for side in (began, edit, latest)))


@editing()
def save_edit(adapter: models.Adapter, definition: AdapterDefinition, user: User, began: dict[str, Any]) -> bool:
    """Save an edit that `began` at a stored definition. Returns whether it changed anything."""
    if adapter.pk:
        latest = definition_of(models.Adapter.objects.get(pk=adapter.pk)).dump()
        if _same(definition.dump(), latest):
            return False
        if not _same(began, latest):
            raise ChangedMeanwhile(began, definition.dump(), latest)
    save_adapter(definition, user, adapter)
    return True


@editing()
def duplicate_adapter(adapter: models.Adapter) -> models.Adapter:
    return save_adapter(definition_of(adapter).model_copy(update={"name": copy_name(adapter)}))


def _merge(began: Any, mine: Any, theirs: Any) -> Any:
    """Both sides' changes, and mine where they clash. A stored definition leaves out its empty dicts and lists."""
    if _same(began, theirs) or _same(mine, theirs):
        return mine
    if _same(began, mine):
        return theirs
    sides = (began, mine, theirs)
    if all(side is _ABSENT or isinstance(side, dict) for side in sides):
        began, mine, theirs = ({} if side is _ABSENT else side for side in sides)
        merged = {key: _merge(*(side.get(key, _ABSENT) for side in (began, mine, theirs))) for key in mine | theirs}
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    if all(side is _ABSENT or isinstance(side, list) for side in sides):
        began, mine, theirs = ([] if side is _ABSENT else side for side in sides)
        kept = [item for item in mine if item in theirs or item not in began]
        return kept + [item for item in theirs if item not in began and item not in mine]
    return mine


def _same(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells `true` from `1`, and one order of mappings from another."""
    return json.dumps(one, default=id) == json.dumps(other, default=id)
