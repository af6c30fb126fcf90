"""Where a rule that a process ran with is edited today, and whether it is still the same."""

from typing import Any, NamedTuple

from django.urls import reverse

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.common.views import url_of
from pipeline.context.context import Context
from pipeline.core.trail import Owner, Place
from pipeline.definitions.base import Definition
from pipeline.definitions.schema import root_of
from pipeline.definitions.source import Source

SAME, CHANGED, REMOVED = "same", "changed", "removed"
# The field by which an edited rule is still known, and to which its link leads.
_LEADING = ("field", "to_property", "conditional")
# What a link calls its target, and who may edit that.
_TARGETS = {
    Owner.LOADER: ("in the loader", Role.ADMIN),
    Owner.ADAPTER: ("in the adapter", Role.OPERATOR),
    Owner.FEED: ("on the file's page", Role.OPERATOR),
    Owner.PROPERTY: ("the property", Role.ADMIN),
    Owner.OPTIONS: ("the options", Role.ADMIN),
}


class RuleLink(NamedTuple):
    """The link beside a reason. `state` says whether the rule is still as the load had it."""

    # Empty where the whole loader, adapter or property has been deleted.
    url: str
    state: str
    words: str


def link_to(place: Place, process: models.LoaderProcess, then: Context, role: Role) -> RuleLink:
    """The link to a rule of `then`, the rules that the process ran with."""
    if place.owner == Owner.SOURCE:
        place = Place(_giver_of_setting(place, then), place.path)
    target, editor = _TARGETS[place.owner]
    may_edit = role >= editor
    if place.owner == Owner.PROPERTY:
        url, state = _property(str(place.path[0]), then, may_edit)
    else:
        url, state = _rule(place, process, then)
    return RuleLink(url, state, f"{'Edit' if may_edit else 'See'} {target}")


def _giver_of_setting(place: Place, then: Context) -> Owner:
    """A source setting is the adapter's only where the loader does not give it."""
    _, name, *within = place.path

    def gives(source: Source) -> bool:
        stated = getattr(source, str(name))
        return within[0] in stated if isinstance(stated, dict) else bool(stated)

    is_adapters = then.adapter and gives(then.adapter.source) and not gives(then.config.source)
    return Owner.ADAPTER if is_adapters else Owner.LOADER


def _rule(place: Place, process: models.LoaderProcess, then: Context) -> tuple[str, str]:
    owner, path = place
    if owner == Owner.LOADER and process.config:
        anchor, state = locate(path, then.config, loaders.definition_of(process.config))
        return f"{url_of(process.config)}#{anchor}", state
    if owner == Owner.ADAPTER:
        # One that has been renamed is still the loader's.
        adapter = models.Adapter.objects.filter(name=then.rules.name).first() or adapters.adapter_of(process.config)
        if adapter:
            anchor, state = locate(path, then.rules, adapters.definition_of(adapter))
            return f"{url_of(adapter)}#{anchor}", state
    name = str(path[0])
    if owner == Owner.FEED and process.feed:
        state = _state(then.feed_mappings[name], process.feed.column_mappings.get(name))
        return url_of(process.feed), state
    if owner == Owner.OPTIONS and (options := models.OptionSet.objects.filter(slug=name).first()):
        schemas = then.schema, current_schema()
        was, now = ([one.options for one in schema.option_sets if one.slug == name] for schema in schemas)
        return url_of(options), _state(was, now)
    return "", REMOVED


def _property(slug: str, then: Context, may_edit: bool) -> tuple[str, str]:
    prop = (then.attributes.live(slug) if then.adapter else None) or then.vocabulary.labels().live(slug)
    paths = [path for path, entity_type in then.schema.types.items() if prop in entity_type.properties]
    roots = [then.config.root, *then.vocabulary.member_types]
    own = [path for path in paths if root_of(path) in roots]
    stored = models.Property.objects.filter(slug=slug, entity_type__path__in=own).first()
    if not stored:
        return "", REMOVED
    state = _state(prop, current_schema().properties(stored.entity_type.path).get(slug))
    if may_edit:
        return reverse("property-edit", args=[stored.pk]), state
    return url_of(stored), state


def _state(was: object, now: object) -> str:
    if was == now:
        return SAME
    return REMOVED if now is None else CHANGED


def locate(path: tuple[str | int, ...], was: Any, now: Any) -> tuple[str, str]:
    """The id of the rule's field on today's form, as `editors.forms` names it, and the rule's state."""
    parts: list[str] = []
    for key in path:
        if isinstance(was, Definition):
            parts.append(type(was).model_fields[str(key)].alias or str(key))
            was, now = getattr(was, str(key)), getattr(now, str(key))
        elif isinstance(was, dict):
            parts += [str(list(now).index(key)), "value"] if key in now else []
            was, now = was[key], now.get(key)
        else:
            index = _position(int(key), was, now)
            parts += [] if index is None else [str(index)]
            was, now = was[key], None if index is None else now[index]
        if now is None and was is not None:
            return _section(path), REMOVED
    if isinstance(now, list | dict):
        return _section(path), _state(was, now)
    if isinstance(now, Definition):
        parts += [type(now).model_fields[name].alias or name for name in _LEADING if hasattr(now, name)]
    return ".".join(parts), _state(was, now)


def _position(index: int, was: list[Any], now: list[Any]) -> int | None:
    """Where a list's item is now: the same one wherever it has moved, else the nearest that looks like its edit."""
    item = was[index]
    nearest_first = sorted(range(len(now)), key=lambda at: abs(at - index))
    same = [at for at in nearest_first if now[at] == item]
    new = [at for at in nearest_first if now[at] not in was and isinstance(item, Definition)]
    alike = [at for at in new if all(getattr(item, key, None) == getattr(now[at], key, None) for key in _LEADING)]
    return next(iter(same or alike or [at for at in new if at == index]), None)


def _section(path: tuple[str | int, ...]) -> str:
    """The id of the form's section that holds a rule."""
    names = {
        "federated_mappings": "mappings",
        "properties_to_remove": "removed-columns",
        "assortment_split": "assortments",
    }
    return names.get(str(path[0]), str(path[0]).replace("_", "-"))
