"""Projects and assortments as the homes of items."""

from loader_admin.models import Assortment, Project, Record, RecordCount
from pipeline.definitions.schema import assortment_scope, project_scope

Home = Project | Assortment


def member_counts() -> dict[Home, int]:
    """Of every project and assortment."""
    counts = dict(RecordCount.objects.values_list("scope", "count"))
    return {home: counts.get(scope, 0) for scope, home in _homes_by_scope().items()}


def memberships(item_id: str) -> list[tuple[Home, Record]]:
    """Projects come first."""
    homes = _homes_by_scope()
    members = {member.scope: member for member in Record.objects.filter(scope__in=homes, federated_id=item_id)}
    return [(home, members[scope]) for scope, home in homes.items() if scope in members]


def _homes_by_scope() -> dict[str, Home]:
    projects = {project_scope(each.identifier): each for each in Project.objects.all()}
    assortments = {assortment_scope(each.identifier): each for each in Assortment.objects.select_related("project")}
    return {**projects, **assortments}
